"""What a model remembers of its training table's columns."""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from functools import cached_property

from ctree._data.levels import LevelIndex
from ctree._data.values import DAY, Level, Time

__all__ = ["Feature", "Kind", "Level", "Schema"]


class Kind(StrEnum):
    """How a column's values become the numbers that the engine compares."""

    NUMBER = "number"
    DATE = "date"  # microseconds since 1970-01-01 UTC
    DURATION = "duration"  # microseconds; a time of day counts from midnight
    CATEGORY = "category"  # index into the levels, which are sorted
    ORDERED = "ordered"  # index into the levels, which are in their declared order
    IGNORED = "ignored"  # an identifier: never encoded, never tested


@dataclass(frozen=True)
class Feature:
    """One input column. A table without names calls them ``feature_0``, ``feature_1``, ..."""

    name: str
    kind: Kind
    levels: tuple[Level, ...] = ()
    from_text: bool = False  # the numbers, dates or durations were written as text
    zoned: bool = False  # the dates had a time zone, so they are shown in UTC
    date_only: bool = False  # no date had a time of day

    @cached_property
    def level_index(self) -> LevelIndex:
        """Finds the level that a value stands for."""
        return LevelIndex(self.levels)

    def decode(self, number: float) -> Level | date | timedelta:
        """Return the value that an encoded number stands for, rounding down where it must.

        A time that Python's types cannot hold stays a number.
        """
        if self.kind in (Kind.CATEGORY, Kind.ORDERED):
            return self.levels[math.floor(number)]
        if self.kind not in (Kind.DATE, Kind.DURATION) or not math.isfinite(number):
            return float(number)
        time = Time(math.floor(number), self.kind is Kind.DATE, self.zoned)
        try:
            return time.to_python(as_date=self.date_only and time.microseconds % DAY == 0)
        except OverflowError:
            return float(number)


@dataclass(frozen=True)
class Schema:
    """Every input column in training order. A tree's feature numbers index ``features``."""

    features: tuple[Feature, ...]
    named: bool

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns' names."""
        return tuple(feature.name for feature in self.features)

    @cached_property
    def needed_names(self) -> frozenset[str]:
        """The names that a table must have to be predicted: all but the identifiers'."""
        return frozenset(each.name for each in self.features if each.kind is not Kind.IGNORED)

    @cached_property
    def level_counts(self) -> tuple[int, ...]:
        """How many levels each column has; 0 for numbers."""
        return tuple(len(feature.levels) for feature in self.features)

    @cached_property
    def ordered(self) -> tuple[bool, ...]:
        """Whether each column's levels have an order."""
        return tuple(feature.kind is Kind.ORDERED for feature in self.features)

    @cached_property
    def all_numbers(self) -> bool:
        """Whether a matrix of numbers needs no conversion."""
        return all(feature.kind is Kind.NUMBER for feature in self.features)
