"""Single values: what a Python object in a cell is, whichever library made it."""

import sys
from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum
from numbers import Integral, Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._data.spelling import microseconds_of

Level = str | bool | int | float

DAY = 86_400_000_000


class UnreadableError(Exception):
    """A cell holds something that no tree can test. Its one argument is that value."""


class Time(NamedTuple):
    """An instant, counted from 1970-01-01 UTC, or a duration."""

    microseconds: int
    is_instant: bool
    zoned: bool = False

    def to_python(self, as_date: bool) -> date | timedelta:
        """Return a timedelta, or else a datetime or its date."""
        elapsed = timedelta(microseconds=self.microseconds)
        if not self.is_instant:
            return elapsed
        moment = datetime(1970, 1, 1, tzinfo=UTC if self.zoned else None) + elapsed
        return moment.date() if as_date else moment

    def __str__(self) -> str:
        try:
            return str(self.to_python(as_date=self.microseconds % DAY == 0 and not self.zoned))
        except OverflowError:  # Python's years end at 9999
            return str(np.datetime64(self.microseconds, "us"))


Value = Level | Time


def plain_value(cell: Any) -> Value | None:
    """Reduce any library's scalar to text, a boolean, a number or a time; None if it is missing."""
    if type(cell) is str or type(cell) is bool:
        return cell
    if cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(cell, (date, time, timedelta)):
        return _plain_time(cell)
    if isinstance(cell, (np.datetime64, np.timedelta64)):
        ticks = int(to_microseconds(np.asarray(cell)))
        return None if np.isnat(cell) else Time(ticks, isinstance(cell, np.datetime64))
    if isinstance(cell, (float, Number)):
        return _plain_number(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if (content := _unwrap(cell)) is not cell:
        return plain_value(content)
    if isinstance(cell, str) or _has_own_text(cell):
        return str(cell)
    raise UnreadableError(cell)


def to_microseconds(times: NDArray[Any]) -> NDArray[np.int64]:
    """Return NumPy dates or durations of any unit as whole microseconds."""
    return times.astype(f"{times.dtype.kind}8[us]", copy=False).view(np.int64)


def as_level(value: Value) -> Level:
    """Give a value the one form in which it is a level, whichever container it came in."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return int(value)
    return str(value) if isinstance(value, Time) else value


def _unwrap(cell: Any) -> object:
    """Return the value inside a library's wrapper, or else the cell itself."""
    if isinstance(cell, Enum):
        return cell.value
    if isinstance(cell, (np.generic, np.ndarray)) and cell.ndim == 0:
        return cell.item()
    if type(cell).__name__ == "Period":  # pandas
        return cell.to_timestamp()
    return cell.as_py() if hasattr(cell, "as_py") else cell  # Arrow


def _has_own_text(cell: object) -> bool:
    """Tell an interval, a UUID and the like, whose text identifies them, from other objects."""
    return not isinstance(cell, Collection) and type(cell).__str__.__qualname__ != "object.__str__"


def _plain_number(cell: Any) -> int | float | None:
    if type(cell) is not float and isinstance(cell, Integral):
        if abs(int(cell)) > sys.float_info.max:
            raise UnreadableError(cell)
        return int(cell)
    if isinstance(cell, (complex, np.complexfloating)):
        raise UnreadableError(cell)
    if hasattr(cell, "is_snan") and cell.is_snan():  # the one decimal that float refuses
        return None
    number = float(cell)
    return number if number == number else None


def _plain_time(cell: date | time | timedelta) -> Time:
    if not isinstance(cell, date):
        return Time(int(microseconds_of(cell)), False)
    moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
    return Time(int(microseconds_of(moment)), True, moment.utcoffset() is not None)
