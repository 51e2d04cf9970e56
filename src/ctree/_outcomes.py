"""What each row is to predict, and how much it counts."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._data import Schema, read_weights
from ctree._data.outcomes import MAX_MAGNITUDE
from ctree._engine.inputs import EncodedTable, Training
from ctree._parameters import is_number, refusal
from ctree.tree import Floats, Integers

ClassWeight = Mapping[Any, float] | str | None


class Outcomes(NamedTuple):
    """Class numbers or targets, and weights, for every row that the user gave."""

    values: NDArray[Any]
    classes: NDArray[Any] | None  # None for regression
    weights: Floats | None

    def kept_rows(self) -> Integers | None:
        """Return the rows with any weight, or None if all have some. The rest count as dropped."""
        if self.weights is None or self.weights.all():
            return None
        return np.flatnonzero(self.weights)

    def take(self, rows: Integers | None) -> Outcomes:
        """Return the outcomes of some rows."""
        if rows is None:
            return self
        weights = None if self.weights is None else self.weights[rows]
        return Outcomes(self.values[rows], self.classes, weights)

    def without_absent_classes(self) -> Outcomes:
        """Return the same outcomes, numbered among the classes that occur."""
        if self.classes is None:
            return self
        present = np.bincount(self.values, minlength=len(self.classes)) > 0
        numbers = present.cumsum(dtype=np.int32) - 1
        return Outcomes(numbers[self.values], self.classes[present], self.weights)


def as_training(schema: Schema, table: EncodedTable, outcomes: Outcomes) -> Training:
    """Put encoded rows and their outcomes, none of them weightless, in the engine's form."""
    return Training(
        table,
        schema.level_counts,
        schema.ordered,
        outcomes.values,
        0 if outcomes.classes is None else len(outcomes.classes),
        outcomes.weights,
    )


def weights_for_judging(sample_weight: Any, row_count: int) -> Floats | None:
    """Read the weights of the rows that a fitted tree is scored or pruned on."""
    if not row_count:
        raise ValueError("X has no rows. Pass at least one to judge the tree by.")
    return read_weights(sample_weight, row_count)


def r_squared(mean_squared_error: float, variance: float) -> float:
    """Return the share of the variance that is explained; of none, all or nothing is."""
    return float(1 - mean_squared_error / variance if variance else mean_squared_error == 0)


def weigh_classes(
    class_weight: ClassWeight, classes: NDArray[Any], numbers: NDArray[Any], weights: Floats | None
) -> Floats:
    """Return the rows' weights, each multiplied by that of its class."""
    # Totals of weight, not of rows, so that a whole weight still equals repeating the row.
    factors = class_factors(class_weight, classes, np.bincount(numbers, weights))
    weighted: Floats = factors[numbers] * (1.0 if weights is None else weights)
    if len(weighted) and not 0 < weighted.max() <= MAX_MAGNITUDE:
        raise ValueError(
            f"With class_weight={class_weight!r} the heaviest row weighs {weighted.max()}. "
            f"Choose weights that leave it above 0 and at most {MAX_MAGNITUDE}."
        )
    return weighted


def class_factors(class_weight: ClassWeight, classes: NDArray[Any], totals: NDArray[Any]) -> Floats:
    """Return the weight of each class, given the total weight of its rows."""
    if isinstance(class_weight, Mapping):
        return np.array([_factor(class_weight, label) for label in classes.tolist()])
    if isinstance(class_weight, str) and class_weight == "balanced":
        present, factors = totals > 0, np.zeros(len(totals))
        np.divide(totals.sum(), present.sum() * totals, factors, where=present)
        return factors
    expected = "None, 'balanced' or a mapping from label to weight"
    raise refusal("class_weight", class_weight, expected)


def refuse_misspelt_classes(class_weight: ClassWeight, classes: NDArray[Any]) -> None:
    """Refuse a weight for no class, if a class has none. A fold may well lack a rare class."""
    if not isinstance(class_weight, Mapping):
        return
    labels = classes.tolist()
    known = set(labels)
    strays = [key for key in class_weight if key not in known]
    unweighted = [label for label in labels if label not in class_weight]
    if strays and unweighted:
        raise ValueError(
            f"class_weight names {strays[0]!r}, which is not in y, and leaves out "
            f"{unweighted[0]!r}, which is. Use the labels of y as its keys."
        )


def _factor(class_weight: Mapping[Any, float], label: object) -> float:
    factor = class_weight.get(label, 1.0)
    if is_number(factor) and 0 <= factor <= MAX_MAGNITUDE:
        return float(factor)
    raise refusal(f"class_weight[{label!r}]", factor, f"a number from 0 to {MAX_MAGNITUDE}")
