"""The labels or targets and the weights of a partition, and what they come to over the table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._data import encode_labels, read_labels, read_targets, read_weights
from ctree._data.outcomes import read_part_of_weights
from ctree._estimator import TreeEstimator
from ctree._outcomes import ClassWeight, Outcomes, class_factors
from ctree.tree import Floats, Integers


class ClassTotals(NamedTuple):
    """The rows of some partitions by class. A class may recur; a regression has only one."""

    labels: NDArray[Any]
    weights: Floats  # before class_weight
    kept_rows: Integers


class Weighing(NamedTuple):
    """How a fit reads outcomes. The classes and factors are known once the totals are in."""

    is_regression: bool
    class_weight: ClassWeight
    classes: NDArray[Any] | None = None
    factors: Floats | None = None  # by class, for each row's weight

    def read(self, y: Any, sample_weight: Any, row_count: int) -> tuple[Outcomes, ClassTotals]:
        """Return a partition's outcomes by its own classes, with no weight on a row to drop."""
        weights = read_part_of_weights(sample_weight, row_count)
        if self.is_regression:
            labels, numbers = np.zeros(1), np.zeros(row_count, np.int32)
            outcomes = Outcomes(read_targets(y, row_count), None, weights)
        else:
            labels, numbers = read_labels(y, row_count)
            outcomes = Outcomes(numbers, labels, weights)
        totals = np.bincount(numbers, weights).astype(np.float64)
        if self.class_weight is not None:
            is_kept = class_factors(self.class_weight, labels, totals)[numbers] > 0
            outcomes = outcomes._replace(
                weights=np.where(is_kept, 1.0 if weights is None else weights, 0.0)
            )
        kept = numbers if outcomes.weights is None else numbers[outcomes.weights > 0]
        return outcomes, ClassTotals(labels, totals, np.bincount(kept, minlength=len(labels)))

    def settled(self, model: TreeEstimator, totals: ClassTotals) -> Weighing:
        """Add the classes and factors. Read as a small table of rows, the totals give them."""
        count = len(totals.labels)
        given = model._read_outcomes(totals.labels, read_weights(totals.weights, count), count)
        kept = given.take(given.kept_rows()).without_absent_classes()
        if kept.classes is None:
            return self
        factors = np.ones(len(kept.classes))
        if self.class_weight is not None:
            numbers = encode_labels(kept.classes, totals.labels, count)
            by_class = np.bincount(numbers[numbers >= 0], totals.weights[numbers >= 0])
            factors = class_factors(self.class_weight, kept.classes, by_class)
        mean_weight = np.asarray(kept.weights).sum() / totals.kept_rows.sum()
        return self._replace(
            classes=kept.classes, factors=factors / model._weight_of_a_case(mean_weight)
        )

    def apply(self, outcomes: Outcomes) -> Outcomes:
        """Renumber a partition's kept rows by the whole table's classes, and weigh them."""
        if self.classes is None or self.factors is None or outcomes.classes is None:
            return outcomes
        renumbered = encode_labels(self.classes, outcomes.classes, len(outcomes.classes))
        numbers, weights = renumbered[outcomes.values], outcomes.weights
        if (self.factors != 1).any():
            weights = self.factors[numbers] * (1.0 if weights is None else weights)
        return Outcomes(numbers, self.classes, weights)


def join_totals(parts: list[ClassTotals | None]) -> ClassTotals | None:
    """Put the totals of partitions end to end. An empty partition has None."""
    if not (filled := [part for part in parts if part is not None]):
        return None
    return ClassTotals(*map(np.concatenate, zip(*filled, strict=True)))
