"""One column in the form that every container is reduced to."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ctree._data import coding
from ctree._data.cells import code_cells, gather_numbers
from ctree._data.hashing import code_records
from ctree._data.values import (
    Level,
    Time,
    Value,
    as_level,
    plain_value,
    to_microseconds,
)

ENGINE_TYPES = frozenset(
    np.dtype(name) for name in ("float32", "float64", "int32", "int64", "uint8")
)
LARGEST_EXACT = 2**53
_TRUTHS = np.array([False, True])


class Family(Enum):
    """What a container says that a column holds, before any rule looks at the values."""

    NUMBER = auto()
    DATE = auto()
    DURATION = auto()
    TEXT = auto()  # also any mixture, written as text
    CATEGORY = auto()  # booleans, and categoricals without an order
    ORDERED = auto()


class Column(NamedTuple):
    """Either plain, with a number per row, or coded, with an index into ``values`` per row.

    Plain data is of a type that the engine reads, with NaN for a gap; times are microseconds.
    Codes are integers, with -1 for a gap, or booleans. Values are distinct, and some may have no
    row.
    """

    family: Family
    data: NDArray[Any]
    values: NDArray[Any] | None = None
    zoned: bool = False  # the dates had a time zone
    mixed: bool = False  # some of the text was not text in the container

    @property
    def may_have_gaps(self) -> bool:
        """False for plain integers, which have no way to mark one."""
        return self.values is not None or self.data.dtype.kind == "f"

    def take(self, rows: NDArray[Any]) -> Column:
        """Return a copy of these rows."""
        return self._replace(data=self.data[rows])

    def with_gaps(self, gaps: NDArray[np.bool_]) -> Column:
        """Return the column in which the marked rows are missing too."""
        if not gaps.any():
            return self
        if self.values is None and (self.data.dtype.kind == "f" or _fit_floats(self.data)):
            return self._replace(data=np.where(gaps, np.nan, self.data))
        codes, values = self.coded()
        return self._replace(data=np.where(gaps, -1, codes), values=values)

    def coded(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return int32 or int64 codes, and the values. A plain column's numbers are coded here."""
        data = self.data.astype(np.int32) if self.data.dtype.kind in "bu" else self.data
        return code_numbers(data) if self.values is None else (data, self.values)

    def counted(self) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """Return the values, and how many rows have each."""
        if self.data.dtype == bool:
            true_count = np.count_nonzero(self.data)
            return _TRUTHS, np.array([len(self.data) - true_count, true_count], np.int64)
        codes, values = self.coded()
        return values, coding.count_codes(codes, len(values))

    def levels(self, values: NDArray[Any]) -> list[Level]:
        """Return some of this column's coded values in the form of levels."""
        return as_levels(self.family, values, self.zoned)

    def cell(self, row: int) -> Level | None:
        """Return one row's value as a message shows it, or None for a gap."""
        column = self.take(np.array([row]))
        codes, values = column.coded()
        return None if codes[0] < 0 else self.levels(values[codes])[0]


def as_levels(family: Family, values: NDArray[Any], zoned: bool) -> list[Level]:
    """Return the distinct values of a column of this family in the form of levels."""
    if family in (Family.DATE, Family.DURATION):
        return [str(Time(int(each), family is Family.DATE, zoned)) for each in values.tolist()]
    return list(map(as_level, values.tolist()) if family is Family.NUMBER else values.tolist())


def are_whole(numbers: NDArray[Any]) -> NDArray[np.bool_]:
    """Mark the numbers that are finite and have no fraction."""
    floats = numbers.astype(np.float64)
    return np.asarray(np.isfinite(floats) & (floats == np.floor(floats)))


def translate(
    codes: NDArray[Any], entries: Sequence[float] | NDArray[Any], gap: float, dtype: DTypeLike
) -> NDArray[Any]:
    """Replace each code by its entry."""
    table, result = np.empty(len(entries) + 1, dtype), np.empty(len(codes), dtype)
    table[:-1], table[-1] = entries, gap
    coding.translate(codes, table, result)
    return result


def engine_numbers(numbers: NDArray[Any]) -> NDArray[Any]:
    """Return the array itself if the engine can read it, and otherwise a copy that it can."""
    dtype = numbers.dtype
    if dtype in ENGINE_TYPES and numbers.flags.aligned:
        return numbers
    if dtype.kind == "f":
        return numbers.astype(np.float32 if dtype.itemsize <= 4 else np.float64)
    if np.can_cast(dtype, np.int32):
        return numbers.astype(np.int32)
    return numbers.astype(np.int64 if int(numbers.max(initial=0)) < 2**63 else np.float64)


def code_numbers(numbers: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return codes and values for numbers of a type that the engine reads."""
    if numbers.dtype.kind == "f":
        codes, values = _code_records(numbers + 0.0)  # -0.0 + 0.0 is 0.0
        known = ~np.isnan(values)
        if known.all():
            return codes, values
        renumbered = np.where(known, known.cumsum() - 1, -1)
        return translate(codes, renumbered, -1, np.int32), values[known]
    low, high = _span(numbers)
    if high - low > min(2 * len(numbers), 1 << 16):
        return _code_records(numbers)
    # Small integers are their own codes.
    return numbers - low if low else numbers, np.arange(low, high + 1)


def from_array(array: NDArray[Any]) -> Column:
    """Read a one-dimensional NumPy array of any type."""
    if type(array) is not np.ndarray:
        return _from_subclass(array)
    kind = array.dtype.kind
    if kind in "fi" or (kind == "u" and (array.itemsize < 8 or int(array.max(initial=0)) < 2**63)):
        return Column(Family.NUMBER, engine_numbers(array))
    if kind == "u":
        return Column(Family.NUMBER, *_code_records(array))
    if kind == "b":
        return Column(Family.CATEGORY, array, _TRUTHS)
    if kind in "Mm":
        numbers = to_microseconds(array).astype(np.float64)
        numbers[np.isnat(array)] = np.nan
        return Column(Family.DATE if kind == "M" else Family.DURATION, numbers)
    if kind in "UST":
        codes, distinct = code_cells(array.tolist()) if kind == "T" else _code_records(array)
        texts = map(plain_value, list(distinct))
        return from_codes(codes, [None if text == "nan" else text for text in texts])
    if kind == "O":
        return from_cells(array)
    return from_cells(array.tolist())


def from_cells(cells: Collection[object]) -> Column:
    """Read Python objects."""
    if not isinstance(cells, np.ndarray):
        cells = tuple(cells)
    numbers = gather_numbers(cells)
    if numbers is not None:
        return Column(Family.NUMBER, numbers)
    return from_codes(*code_cells(cells))


def from_codes(codes: NDArray[Any], cells: list[Any], family: Family | None = None) -> Column:
    """Read codes into a list of objects. Without a family, the objects' types choose it."""
    codes = engine_numbers(codes)
    # Text is coded by its distinct values, but Arrow lets a categorical list a level twice.
    is_distinct = family in (None, Family.TEXT) or len(set(map(str, cells))) == len(cells)
    if is_distinct and set(map(type, cells)) == {str}:
        return Column(family or Family.TEXT, codes, np.array(cells, dtype=object))
    values = list(map(plain_value, cells))
    found = _family_of(values)
    if family is None and found in (Family.DATE, Family.DURATION):
        return _from_times(codes, values, found)
    levels = [None if each is None else _level_in(found, each) for each in values]
    # Several objects may be one level, as 1 and 1.0 are, or be missing.
    distinct = dict.fromkeys(level for level in levels if level is not None)
    index: dict[Level | None, int] = {level: code for code, level in enumerate(distinct)}
    codes = translate(codes, [index.get(level, -1) for level in levels], -1, np.int32)
    mixed = found is Family.TEXT and not all(isinstance(each, str | None) for each in values)
    return Column(family or found, codes, np.array(list(distinct), dtype=object), mixed=mixed)


def _family_of(values: list[Value | None]) -> Family:
    types = set(map(type, values)) - {type(None)}
    if types == {bool}:
        return Family.CATEGORY
    if types <= {bool, int, float}:
        return Family.NUMBER
    instants = {each.is_instant for each in values if isinstance(each, Time)}
    if types == {Time} and len(instants) == 1:
        return Family.DATE if instants.pop() else Family.DURATION
    return Family.TEXT


def _level_in(family: Family, value: Value) -> Level:
    if family is Family.TEXT:
        return str(as_level(value))
    return int(value) if family is Family.NUMBER and isinstance(value, bool) else as_level(value)


def _from_times(codes: NDArray[Any], values: list[Any], family: Family) -> Column:
    entries = [np.nan if time is None else time.microseconds for time in values]
    zoned = any(time is not None and time.zoned for time in values)
    return Column(family, translate(codes, entries, np.nan, np.float64), zoned=zoned)


def _from_subclass(array: NDArray[Any]) -> Column:
    data = np.asarray(array)
    if not isinstance(array, np.ma.MaskedArray):
        return from_array(data)
    gaps = np.ma.getmaskarray(array)
    if data.dtype == object:
        return from_cells(np.where(gaps, np.array(None), data))
    return from_array(data).with_gaps(gaps)


def _fit_floats(integers: NDArray[Any]) -> bool:
    return max(map(abs, _span(integers))) <= LARGEST_EXACT


def _span(integers: NDArray[Any]) -> tuple[int, int]:
    """Return the ends of a range that holds the integers and 0, and is at most twice too wide."""
    bits = int(np.bitwise_or.reduce(integers))  # one pass, where min and max take two
    return (0, bits) if bits >= 0 else (int(integers.min()), max(int(integers.max()), 0))


def _code_records(array: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Code numbers or fixed-width text by their bytes."""
    codes, first_rows = code_records(array)
    return codes, array[first_rows]
