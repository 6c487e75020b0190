from typing import Any

import pytest
import sqlite_ragged as sr

sparse = pytest.importorskip("scipy.sparse")


def test_round_trip(value: Any) -> None:
    blob = value("ragged_bincount('[[3,1,3],[0],[]]')")
    matrix = sr.to_scipy(blob)
    assert matrix.toarray().tolist() == [[0, 1, 0, 2], [1, 0, 0, 0], [0, 0, 0, 0]]
    assert matrix.dtype == "int64"
    for layout in ("coo", "csr", "csc", "lil", "dok"):
        assert sr.from_scipy(matrix.asformat(layout)) == blob


def test_repeats_add_up_and_the_input_stays(value: Any) -> None:
    matrix = sparse.coo_matrix(([1.0, 2.0], ([1, 1], [0, 0])), shape=(3, 1))
    assert sr.from_scipy(matrix) == value("ragged_sparse('[[1,0]]', '[3.0]', '[3,1]')")
    assert matrix.nnz == 2


def test_no_entries() -> None:
    assert sr.to_scipy(sr.from_scipy(sparse.csr_array((2, 3)))).shape == (2, 3)
