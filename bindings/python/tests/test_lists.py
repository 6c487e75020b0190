import json
import math
import random
import struct
from typing import Any

import pytest
import sqlite_ragged as sr


def test_lists_give_the_bytes_that_sql_gives(value: Any, samples: list[Any]) -> None:
    for nested in samples + json.loads("[[], [[], []], [[[]], []]]"):
        blob = value("ragged(?)", json.dumps(nested))
        assert sr.from_list(nested) == blob
        assert sr.to_list(blob) == nested


def test_scalars(value: Any) -> None:
    for scalar in (7, 0.5, "[é]"):
        assert sr.from_list(scalar) == value("ragged_scalar(?)", scalar)
        assert sr.to_list(sr.from_list(scalar)) == scalar


@pytest.mark.parametrize(
    ("nested", "dtype", "text", "kind"),
    [
        ([(1, True), None, range(2)], None, "[[1,1],[],[0,1]]", "int"),
        ([1, 2.5, None], None, "[1,2.5,null]", "float64"),
        ([0.1, 1], "float32", "[0.1,1]", "float32"),
        ([2.0], "int64", "[2]", "int"),
        ([[], []], "str", "[[],[]]", "text"),
        ([b"a", "b"], None, '["a","b"]', "text"),
        ([-math.nan], None, "[null]", "float64"),
    ],
)
def test_types(value: Any, nested: Any, dtype: str | None, text: str, kind: str) -> None:
    assert sr.from_list(nested, dtype) == value("ragged(?, ?)", text, kind)


@pytest.mark.parametrize(
    ("nested", "dtype", "message"),
    [
        ([1, "a"], None, "either numbers or strings, not int and str"),
        ([{}], None, "not dict"),
        ([[1], 2], None, "lists mix with other values at depth 1"),
        ([1, None], None, "None can stand only for a list or a float"),
        ([2**63], None, "9223372036854775808 does not fit in int64"),
        ([2**53 + 1, 0.5], None, "9007199254740993 has no exact float"),
        ([1.5], "int64", "1.5 is not an integer"),
        ([1], "str", "the values are int64, not str"),
        ([1], "int", "dtype 'int' is not a string like 'int64'"),
        (json.loads("[" * 17 + "1" + "]" * 17), None, "nest more than 16 deep"),
    ],
)
def test_bad_lists(nested: Any, dtype: str | None, message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        sr.from_list(nested, dtype)


def test_text_that_is_not_utf8() -> None:
    blob = sr.from_list([b"\xff", b""])
    assert sr.to_list(blob, decode=False) == [b"\xff", b""]
    with pytest.raises(ValueError, match="is not UTF-8"):
        sr.to_list(blob)


def test_stack_is_ragged_stack(value: Any) -> None:
    rows = [sr.from_list([1]), None, sr.from_list(list(range(5000))), sr.from_list([])]
    union = "SELECT ragged_stack(column1) FROM (VALUES (?), (?), (?), (?))"
    assert sr.stack(iter(rows)) == value(f"({union})", *rows)
    assert sr.to_list(sr.stack([memoryview(b"x" + sr.from_list([9]))[1:]])) == [[9]]
    assert sr.to_list(sr.stack([])) == []
    with pytest.raises(ValueError, match="row 1 has rank 2, but the rows before it have rank 1"):
        sr.stack([sr.from_list([1]), sr.from_list([[1]])])


def test_what_is_not_a_tensor() -> None:
    not_blob: Any = "[1]"
    with pytest.raises(TypeError, match=r"not str; in SQL, ragged\(...\) reads a list"):
        sr.to_list(not_blob)
    for blob in (b"", struct.pack("<q", 1)):
        with pytest.raises(ValueError, match="tensor"):
            sr.stack([blob])


def test_a_damaged_blob_is_refused_or_read_whole(samples: list[Any]) -> None:
    rng, refused = random.Random(2), 0
    for nested in samples:
        blob = sr.from_list(nested)
        with pytest.raises(ValueError):
            sr.to_list(blob[:-1])
        damaged = bytearray(blob)
        damaged[rng.randrange(len(blob))] ^= 1 << rng.randrange(8)
        try:
            assert len(sr.to_list(damaged, decode=False)) == len(nested)
        except ValueError:
            refused += 1
    assert refused
