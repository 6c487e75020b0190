"""What one run of one part was asked to do, and what went wrong in it."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .sqlite import Connection, SqlError
from .tensor import DisagreementError
from .timing import Timer


@dataclass(frozen=True)
class Session:
    extension: Path
    timer: Timer
    rows: int | None  # in place of the part's own size
    pattern: str
    alone: bool  # without the peers
    data_folder: Path | None
    failures: list[str] = field(default_factory=list)

    def connect(self, file: str = ":memory:") -> Connection:
        return Connection(self.extension, file)

    def wants(self, name: str) -> bool:
        return re.search(self.pattern, name) is not None

    def fail(self, message: str) -> None:
        self.failures.append(message)
        print(f"FAILED {message}", file=sys.stderr)

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """A workload that fails gets no figures, and fails the run once the others have theirs."""
        try:
            yield
        except (SqlError, DisagreementError) as error:
            self.fail(f"{name}: {error}")
