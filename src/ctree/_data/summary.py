"""What the rules need to know about a column, without its rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._data.columns import Column, Family
from ctree._data.values import DAY


class Summary(NamedTuple):
    """A column's family, and its distinct known values with their numbers of rows.

    ``values`` and ``counts`` are None where no rule reads them, as for most numbers. Text is in
    order of first appearance. Only an ordered column keeps values that have no rows.
    """

    family: Family
    values: NDArray[Any] | None = None
    counts: NDArray[np.int64] | None = None
    zoned: bool = False
    date_only: bool = False


def summarise(column: Column, count_values: bool) -> Summary:
    """Summarise a column, with or without its distinct values."""
    date_only = column.family is Family.DATE and not column.zoned and at_midnight(column.data)
    if not count_values:
        return Summary(column.family, None, None, column.zoned, date_only)
    values, counts = column.counted()
    if column.family is not Family.ORDERED:
        values, counts = values[counts > 0], counts[counts > 0]
    return Summary(column.family, values, counts, column.zoned, date_only)


def at_midnight(microseconds: NDArray[np.float64]) -> bool:
    """Tell whether no known date has a time of day."""
    return not (np.floor(microseconds / DAY) * DAY < microseconds).any()
