"""One comparison: a call in SQL, and the same thing asked of TensorFlow."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from values import Draw

REFUSED = "refused"


@dataclass(frozen=True)
class Difference:
    """A difference that docs/tensorflow.md lists under `name`, and what we must give instead."""

    name: str
    ours: Callable[[], Any] = lambda: REFUSED


@dataclass(frozen=True)
class Case:
    sql: str  # an expression, with {} for each argument
    arguments: tuple[Any, ...]
    tensorflow: Callable[[], Any]
    difference: Difference | None = None  # one that may show on these arguments
    then: Callable[[bytes], Any] | None = None  # our result is foreign bytes, for this to read


Maker = Callable[[Draw], Case]
MAKERS: dict[str, tuple[Maker, float]] = {}


def cases(share: float) -> Callable[[Maker], Maker]:
    """Registers a maker of cases. Those that TensorFlow is slow at get a smaller share."""

    def register(maker: Maker) -> Maker:
        MAKERS[maker.__name__] = maker, share
        return maker

    return register


def options(**given: Any) -> str:
    """The options that are not None, as a last argument."""
    listed = [f"{name}={value}" for name, value in given.items() if value is not None]
    return f", '{', '.join(listed)}'" if listed else ""
