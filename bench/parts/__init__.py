"""The parts of the benchmark. Each has a `run` that takes a session and gives tables."""
