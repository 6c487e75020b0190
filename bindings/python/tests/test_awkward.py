from typing import Any

import pytest
import sqlite_ragged as sr

ak = pytest.importorskip("awkward")


def test_round_trip(samples: list[Any]) -> None:
    for nested in samples:
        blob, theirs = sr.from_list(nested), ak.Array(nested)
        assert sr.to_awkward(blob).tolist() == nested
        assert sr.to_awkward(blob).type == theirs.type
        assert sr.from_awkward(theirs) == blob
        assert sr.to_list(sr.from_awkward(theirs[::-2])) == nested[::-2]


def test_types() -> None:
    assert str(sr.to_awkward(sr.from_list([]), "str[]").type) == "0 * var * string"
    assert str(sr.to_awkward(sr.from_list([[1, 2]]), "int32[2]").type) == "1 * 2 * int32"


def test_missing_values() -> None:
    nested = [[0.5, None], None, []]
    assert sr.from_awkward(ak.Array(nested)) == sr.from_list(nested)
    assert sr.from_awkward(ak.Array([[], []])) == sr.from_list([[], []])
    for bad in ([1, None], ["a", None]):
        with pytest.raises(ValueError, match="a null can stand only for a list or a float"):
            sr.from_awkward(ak.Array(bad))
    with pytest.raises(TypeError, match="a tensor has no fields"):
        sr.from_awkward(ak.Array([{"x": 1}]))
