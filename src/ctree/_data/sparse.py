"""Checking a SciPy sparse matrix of any format, and making it dense."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._engine.sparse_rows import (
    check_compressed,
    check_index_array,
    check_indices,
    damage_error,
    data_length,
)

MAX_SPARSE_BYTES = 2**32
"""The most memory that a sparse matrix may take once it is dense."""


def checked(matrix: Any) -> Any:
    """Return the matrix in a form that SciPy can convert without reading beyond its arrays."""
    rows, columns = matrix.shape
    match matrix.format:
        case "csr":
            check_compressed(matrix, rows, columns)
        case "csc":
            check_compressed(matrix, columns, rows)
        case "bsr":
            block = matrix.data.shape[1:]
            if len(block) != 2 or 0 in block or rows % block[0] or columns % block[1]:
                raise damage_error("its data must be blocks that divide its shape")
            check_compressed(matrix, rows // block[0], columns // block[1])
        case "coo":
            for name, count in ("row", rows), ("col", columns):
                check_index_array(getattr(matrix, name), name, data_length(matrix))
                check_indices(getattr(matrix, name), count)
        case "dia":
            check_index_array(matrix.offsets, "offsets", data_length(matrix))
        case "lil":
            lengths = list(map(len, matrix.rows))
            if len(lengths) != rows or lengths != list(map(len, matrix.data)):
                raise damage_error("its rows and data must have a list of one length for each row")
            return checked(matrix.tocsr())
    return matrix


def dense_size(matrix: Any) -> int:
    """Return the bytes that the matrix takes once it is dense and encoded."""
    rows, columns = map(int, matrix.shape)
    return rows * columns * max(int(matrix.dtype.itemsize), 4)


def made_dense(matrix: Any) -> NDArray[Any]:
    """Return the matrix as an array, unless that would pass the limit."""
    if (size := dense_size(matrix)) > MAX_SPARSE_BYTES:
        rows, columns = matrix.shape
        raise ValueError(
            f"X is a sparse matrix, whose {rows:,} rows by {columns:,} columns are "
            f"{size / 2**30:,.1f} GiB when dense, and the limit is "
            f"{MAX_SPARSE_BYTES // 2**30} GiB. Select fewer columns or rows, or pass X.toarray() "
            "if that fits in memory."
        )
    return np.asarray(checked(matrix).toarray())
