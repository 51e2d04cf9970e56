"""Reading a table of nothing but numbers in one piece, where that beats reading each column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctree._data.cells import gather_numbers
from ctree._data.columns import LARGEST_EXACT

Gathered = NDArray[Any] | list[NDArray[Any]] | None
"""A matrix, or columns of different types, or None if they are to be read one by one."""

# Taking a series out of a pandas frame costs as much as copying so many numbers, or as converting
# so many to float64 and back.
_MOST_ROWS_TO_COPY = 10_000
_MOST_ROWS_TO_CONVERT = 3000


def gather_objects(cells: NDArray[np.object_]) -> Gathered:
    """Read a matrix of Python objects by rows, which is how they mostly lie in memory."""
    numbers = gather_numbers(cells.reshape(-1)) if cells.flags.c_contiguous else None
    return None if numbers is None else numbers.reshape(cells.shape)


def gather_frame(frame: Any) -> Gathered:
    """Read a short pandas frame, if a matrix can hold its cells exactly."""
    if len(frame) > _MOST_ROWS_TO_COPY:
        return None
    dtypes = frame.dtypes.tolist()
    distinct = set(dtypes)
    if not all(isinstance(each, np.dtype) and np.can_cast(each, np.float64) for each in distinct):
        return None
    if len(distinct) == 1:
        return np.asarray(frame.to_numpy())
    if len(frame) > _MOST_ROWS_TO_CONVERT:
        return None
    matrix = frame.to_numpy(np.float64)
    if (np.abs(matrix) >= LARGEST_EXACT).any():  # the next integer is rounded to this one
        return None
    return [column.astype(dtype) for column, dtype in zip(matrix.T, dtypes, strict=True)]
