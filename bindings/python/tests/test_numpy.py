from typing import Any

import pytest
import sqlite_ragged as sr

np = pytest.importorskip("numpy")


def test_ragged_round_trip(samples: list[Any]) -> None:
    for nested in samples:
        blob = sr.from_list([nested, []])
        assert sr.from_numpy(sr.to_ragged(blob)) == blob


def test_values_and_row_splits() -> None:
    values, splits = sr.to_ragged(sr.from_list([[1, 2], [], [3]]))
    assert (values.tolist(), splits.tolist()) == ([1, 2, 3], [0, 2, 2, 3])
    assert values.flags.writeable
    assert sr.to_list(sr.from_numpy(values, splits.astype("uint8"))) == [[1, 2], [], [3]]


@pytest.mark.parametrize("nested", [[[1], [2]], [[2**40], []], [[], []], []])
def test_narrow_rectangular_and_empty_all_look_alike(nested: Any) -> None:
    values, splits = sr.to_ragged(sr.from_list(nested))
    assert (values.dtype, values.ndim, splits.dtype) == (np.int64, 1, np.int64)
    assert len(splits) == len(nested) + 1
    assert sr.to_ragged(sr.from_list(nested), "float32").values.dtype == np.float32


def test_fixed_dimensions() -> None:
    assert sr.to_ragged(sr.from_list([[[1, 2]], []]), "int8[][2]").values.shape == (1, 2)
    assert sr.to_ragged(sr.from_list([]), "int8[][2]").values.shape == (0, 2)
    assert sr.to_numpy(sr.from_list([]), "str[3]").shape == (0, 3)


@pytest.mark.parametrize(
    "dtype", ["?", "i1", ">i2", "u4", "u8", "f2", ">f4", "f8", "U3", "S3", "O"]
)
def test_every_dtype_and_memory_order(dtype: str) -> None:
    array = np.arange(24).reshape(2, 3, 4).astype(dtype)
    for view in (array, array.T, array[:, ::-2], array[:0], array[0, 0, :1].reshape(())):
        back = sr.to_numpy(sr.from_numpy(view), "bytes" if dtype == "S3" else None)
        assert back.shape == view.shape
        assert back.tolist() == view.tolist()


def test_blobs_are_canonical(value: Any) -> None:
    assert sr.from_numpy(np.array([1, 2]), [0, 1, 2]) == value("ragged('[[1],[2]]')")
    assert sr.from_numpy(-np.array([np.nan], "f4")) == value("ragged('[null]', 'float32')")
    assert sr.from_list([np.arange(2), [np.int8(3)]]) == value("ragged('[[0,1],[3]]')")


def test_sparse(value: Any) -> None:
    blob = value("ragged_sparse('[[1,70000],[0,2]]', '[7,5]', '[3,5000000000]')")
    indices, values, shape = sparse = sr.to_sparse(blob)
    assert (indices.tolist(), values.tolist()) == ([[0, 2], [1, 70000]], [5, 7])
    assert (indices.dtype, values.dtype, shape) == (np.int64, np.int64, (3, 5_000_000_000))
    assert sr.from_numpy(sparse) == blob
    empty = value("ragged_bincount('[[],[]]')")
    assert sr.from_numpy(sr.to_sparse(empty)) == empty
    with pytest.raises(ValueError, match="the tensor is sparse: use to_sparse"):
        sr.to_numpy(blob)


@pytest.mark.parametrize(
    ("convert", "nested", "dtype", "message"),
    [
        (sr.to_numpy, [[1], []], None, "list 1 of dimension 1 has 0 items, not 1; use to_ragged"),
        (sr.to_numpy, [[1]], "int64[2]", "list 0 of dimension 1 has 1 items, not 2"),
        (sr.to_numpy, [300], "int8", "300 does not fit in int8"),
        (sr.to_numpy, [-1], "uint64", "-1 does not fit in uint64"),
        (sr.to_numpy, [0.5], "int64", "0.5 does not fit in int64"),
        (sr.to_numpy, ["a"], "int64", "the values are str, not int64"),
        (sr.to_ragged, [1], None, r"the rows have rank 0, but int64\[\] has rank 1"),
        (sr.to_ragged, 1, None, "the tensor is a scalar"),
        (sr.to_sparse, [1], None, "the tensor is not sparse"),
    ],
)
def test_refusals(convert: Any, nested: Any, dtype: str | None, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        convert(sr.from_list(nested), dtype)


@pytest.mark.parametrize(
    ("values", "splits", "message"),
    [
        ([1, 2], [0, 3], "splits ends with 3, but values has 2 items"),
        ([1, 2], [0, 3, 2], "splits must not decrease"),
        ([1, 2], [0, 0.5, 2], "0.5 does not fit"),
        ([1, 2], [[0, 2]], "row splits must be a flat list"),
        (np.array([2**63], "u8"), None, "9223372036854775808"),
        ([1j], None, "complex128"),
        (np.ma.array([1], mask=[True]), None, "a null can stand only for a list or a float"),
    ],
)
def test_bad_arrays(values: Any, splits: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        sr.from_numpy(values, splits)
