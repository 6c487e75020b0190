"""Medians of interleaved runs, in bounded time."""

import gc
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass

ROUNDS = 5
ENOUGH_RUNS = 3
VERY_SLOW = 4  # times the allowance; one run of that length has little noise


@dataclass(frozen=True)
class Timer:
    clock: Callable[[], float]
    allowance: float  # seconds for each entrant

    def race(self, entrants: Mapping[str, Callable[[], object]]) -> dict[str, float]:
        """Seconds a run. Entrants take turns, so that a noisy moment falls on all of them."""
        samples: dict[str, list[float]] = {name: [] for name in entrants}
        gc.disable()
        try:
            for _ in range(ROUNDS):
                for name, run in entrants.items():
                    if not self._is_done(samples[name]):
                        samples[name] += self._turn(run)
        finally:
            gc.enable()
        return {name: statistics.median(times) for name, times in samples.items()}

    def time(self, run: Callable[[], object]) -> float:
        return self.race({"": run})[""]

    def _is_done(self, times: list[float]) -> bool:
        limit = 1 if len(times) >= ENOUGH_RUNS else VERY_SLOW
        return sum(times) > limit * self.allowance

    def _turn(self, run: Callable[[], object]) -> list[float]:
        times = []
        start = now = self.clock()
        while now - start < self.allowance / ROUNDS:
            before = now
            run()
            now = self.clock()
            times.append(now - before)
        return times
