"""The cells of an encoded table that is kept sparse, and the checks of their structure.

SciPy's compiled code trusts a matrix's index arrays, so they are checked before it reads them.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DATA_DIMENSIONS = {"dia": 2, "bsr": 3}


@dataclass(frozen=True, eq=False)
class SparseRows:
    """Rows that can be routed, though not learned from. A cell is its base plus its entries."""

    matrix: Any  # SciPy's CSR, of a type that the engine reads; its structure may be unchecked
    bases: NDArray[np.float64] | None = None  # by column, for a float64 matrix; None for zeros

    @property
    def shape(self) -> tuple[int, int]:
        """The counts of rows and columns."""
        rows, columns = self.matrix.shape
        return rows, columns

    def arrays(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Return the rows' starts, and the entries' columns and values, as kernels read them."""
        matrix = self.matrix
        check_lengths(matrix, matrix.shape[0])
        return _as_indices(matrix.indptr), _as_indices(matrix.indices), _in_one_run(matrix.data)

    def column(self, index: int) -> NDArray[Any]:
        """Return a dense copy of one column."""
        cells: NDArray[Any] = self._by_column[:, index : index + 1].toarray()[:, 0]
        return cells if self.bases is None else cells + self.bases[index]

    def __getitem__(self, rows: NDArray[Any]) -> SparseRows:
        """Return a copy of the rows with these numbers."""
        return replace(self, matrix=self._checked[rows])

    @cached_property
    def _checked(self) -> Any:
        check_compressed(self.matrix, *self.shape)
        return self.matrix

    @cached_property
    def _by_column(self) -> Any:
        return self._checked.tocsc()


def check_compressed(matrix: Any, line_count: int, line_length: int) -> None:
    """Check a matrix that lists its entries line by line, where a line is a row or a column."""
    check_lengths(matrix, line_count)
    starts = matrix.indptr
    if starts[-1] > len(matrix.indices) or (starts[1:] < starts[:-1]).any():
        raise starts_error()
    check_indices(matrix.indices[: starts[-1]], line_length)


def check_lengths(matrix: Any, line_count: int) -> None:
    """Check what can be told of a compressed matrix without reading through it."""
    check_index_array(matrix.indptr, "indptr", line_count + 1)
    check_index_array(matrix.indices, "indices", data_length(matrix))
    if matrix.indptr[0]:
        raise starts_error()


def data_length(matrix: Any) -> int:
    """Return how many entries, blocks or diagonals a matrix stores."""
    if matrix.data.ndim != (dimensions := _DATA_DIMENSIONS.get(matrix.format, 1)):
        raise damage_error(f"its data must have {dimensions} dimension(s)")
    return len(matrix.data)


def check_index_array(array: Any, name: str, length: int) -> None:
    """Check the type and the length of one of a matrix's attributes."""
    if not (
        isinstance(array, np.ndarray) and array.dtype.kind in "iu" and array.shape == (length,)
    ):
        raise damage_error(f"its {name} must be an array of {length:,} integers")


def check_indices(indices: NDArray[Any], count: int) -> None:
    """Check that all are at least 0, and below ``count``."""
    for index in (indices.min(), indices.max()) if len(indices) else ():
        if not 0 <= index < count:
            raise index_error(int(index), count)


def starts_error() -> ValueError:
    """Return the error for lines that overlap, or that reach beyond the entries."""
    return damage_error("its indptr must start at 0, never fall, and end within its data")


def index_error(index: int, count: int) -> ValueError:
    """Return the error for an entry that lies outside the matrix."""
    return damage_error(f"it has the index {index:,} on an axis of length {count:,}")


def damage_error(fault: str) -> ValueError:
    """Return the error for a matrix whose arrays contradict each other."""
    return ValueError(f"X is a damaged sparse matrix: {fault}. Build it again from its source.")


def _as_indices(array: NDArray[Any]) -> NDArray[Any]:
    return _in_one_run(array if array.dtype == np.int32 else array.astype(np.int64, copy=False))


def _in_one_run(array: NDArray[Any]) -> NDArray[Any]:
    return array if array.flags.c_contiguous and array.flags.aligned else array.copy()
