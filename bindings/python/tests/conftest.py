import random
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

import pytest
import sqlite_ragged as sr


@pytest.fixture(params=["sqlite3", "apsw"])
def db(request: pytest.FixtureRequest) -> Iterator[Any]:
    connection: Any
    if request.param == "apsw":
        connection = pytest.importorskip("apsw").Connection(":memory:")
    elif hasattr(sqlite3.Connection, "enable_load_extension"):
        connection = sqlite3.connect(":memory:", check_same_thread=False)
    else:
        pytest.skip("this Python's sqlite3 cannot load extensions")
    sr.load(connection)
    yield connection
    connection.close()


@pytest.fixture
def value(db: Any) -> Callable[..., Any]:
    """Evaluates one SQL expression."""
    return lambda expression, *values: next(db.execute(f"SELECT {expression}", values))[0]


@pytest.fixture(scope="session")
def samples() -> list[Any]:
    """Nested lists of every type, width and rank, each with at least one value."""
    rng = random.Random(1)
    scalars: list[Callable[[], Any]] = [
        lambda: rng.randrange(-128, 128),
        lambda: rng.randrange(-(2**15), 2**15),
        lambda: rng.randrange(-(2**31), 2**31),
        lambda: rng.randrange(-(2**63), 2**63),
        lambda: rng.uniform(-1e6, 1e6),
        lambda: "".join(rng.choices("ab é日\0[", k=rng.randrange(4))),
    ]

    def nested(scalar: Callable[[], Any], rank: int, lengths: list[int], first: bool) -> Any:
        if rank == 0:
            return scalar()
        length = rng.choice(lengths) or int(first)
        return [nested(scalar, rank - 1, lengths, first and i == 0) for i in range(length)]

    return [
        nested(scalar, rank, lengths, True)
        for scalar in scalars
        for rank in (1, 2, 3, 4)
        for lengths in ([2], [0, 1, 3], [0, 0, 5])
    ]
