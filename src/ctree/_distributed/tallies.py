"""What is counted of a node's rows in one block, and how such counts add up."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._distributed.cluster import collate
from ctree._distributed.tables import CLASSES, SQUARES, SUM, WEIGHT, add_tables, count_rows
from ctree._engine.inputs import Training
from ctree.tree import Floats, Integers


class Tally(NamedTuple):
    """Some of the rows at a node."""

    row_count: float  # a divided row counts as its fraction
    total: Floats  # the statistics of all the rows
    values: Floats  # of some columns' tables, end to end
    statistics: NDArray[Any]

    # What the statistics mean.
    classes: Integers  # the classes that have rows; none for regression
    origin: float = 0.0  # one of the targets
    offset: float = 0.0  # their mean less the origin, which keeps digits that the mean would lose
    first_column: int = 0  # of the tables

    @property
    def mean(self) -> float:
        """The number that was taken from the targets."""
        return self.origin + self.offset

    def tables(self) -> Iterator[tuple[int, Floats, Floats]]:
        """Return each column's number, values and statistics."""
        ends = np.flatnonzero(np.isnan(self.values)) + 1
        for column, (start, end) in enumerate(pairwise([0, *ends]), self.first_column):
            yield column, _readable(self.values[start:end]), _readable(self.statistics[start:end])

    def without_tables(self) -> Tally:
        """Return the figures of the node alone."""
        return self._replace(values=np.empty(0), statistics=np.empty((0, len(self.total))))


def tally_of(rows: Training) -> Tally:
    """Count some rows, with a table for each column that they have."""
    if not rows.class_count:
        origin = float(rows.outcome[0])
        rows = rows._replace(outcome=rows.outcome - origin)
        (offset,), row_count, total, values, statistics = count_rows(rows)
        return Tally(row_count, total, values, statistics, np.empty(0, np.intp), origin, offset)
    class_weights, row_count, total, values, statistics = count_rows(rows)
    if rows.weights is None and (rows.part is None or rows.part.fractions is None):
        # Plain counts wait and travel in a fraction of the room.
        statistics = statistics.astype(np.min_scalar_type(int(statistics.max(initial=0))))
    return Tally(row_count, total, values, statistics, np.flatnonzero(class_weights))


def merge_tallies(parts: list[dict[int, Tally]]) -> dict[int, Tally]:
    """Add up the tallies of each node."""
    return {node: add_up(tallies) for node, tallies in collate(parts).items()}


def add_up(tallies: list[Tally]) -> Tally:
    """Return the tally of all these rows, as a merge sort would."""
    if len(tallies) == 1:
        return tallies[0]
    one, other = add_up(tallies[: len(tallies) // 2]), add_up(tallies[len(tallies) // 2 :])
    other_share = other.total[WEIGHT] / (one.total[WEIGHT] + other.total[WEIGHT])
    both = one._replace(
        row_count=one.row_count + other.row_count,
        classes=np.union1d(one.classes, other.classes),
        offset=one.offset + other_share * _distance(one, other),
    )
    values, statistics = add_tables(
        _readable(one.values),
        _restate(one.statistics, one, both),
        _readable(other.values),
        _restate(other.statistics, other, both),
    )
    total = _restate(one.total, one, both) + _restate(other.total, other, both)
    return both._replace(total=total, values=values, statistics=statistics)


def _distance(start: Tally, end: Tally) -> float:
    """Return how far one mean is from another."""
    return (end.origin - start.origin) + (end.offset - start.offset)


def _restate(statistics: NDArray[Any], part: Tally, whole: Tally) -> Floats:
    """Express a part's statistics over the whole's classes, or about its mean."""
    if not len(whole.classes):
        shift, moved = _distance(whole, part), statistics.copy()
        moved[..., SUM] += shift * statistics[..., WEIGHT]
        moved[..., SQUARES] += shift * (statistics[..., SUM] + moved[..., SUM])
        return moved
    if len(part.classes) == len(whole.classes):
        return _readable(statistics)
    widened = np.zeros((*statistics.shape[:-1], CLASSES + len(whole.classes)))
    widened[..., np.r_[:CLASSES, CLASSES + whole.classes.searchsorted(part.classes)]] = statistics
    return widened


def _readable(array: NDArray[Any]) -> Floats:
    """Return aligned floats, which an array that has come from another worker need not be."""
    return np.require(array, np.float64, ["C", "A"])
