"""The textbook measures of impurity, and of what a feature tells about the labels.

Every distinct value of a feature is one group, and logarithms are to base 2.
"""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._data.columns import Column
from ctree._data.frames import is_dask
from ctree._data.outcomes import read_vector, read_weights, require_labels
from ctree._data.pairing import warn_of_reordered_rows
from ctree._data.tables import read_column
from ctree._engine.measuring import cross_tabulate, total_cost

_Impurity = Literal["gini", "entropy"]
_ROUNDING = 1e-14  # a gain below this share of the impurity is what subtraction left behind


def _also_on_dask[**Arguments](function: Callable[Arguments, float]) -> Callable[Arguments, float]:
    @wraps(function)
    def dispatch(*args: Arguments.args, **kwargs: Arguments.kwargs) -> float:
        if not any(map(is_dask, (*args, *kwargs.values()))):
            return function(*args, **kwargs)
        from ctree._distributed.measuring import measure

        return measure(dispatch, **signature(function).bind(*args, **kwargs).arguments)

    return dispatch


@_also_on_dask
def entropy(labels: Any, sample_weight: Any = None) -> float:
    """Return the entropy of the labels in bits: H(D) = -Σ p·log₂p.

    Parameters
    ----------
    labels : list, array or series
        One label per row, with none missing.
    sample_weight : list, array or series, optional
        How many times each row counts.

    Returns
    -------
    float

    Examples
    --------
    >>> import ctree
    >>> ctree.entropy(["yes", "yes", "no", "no"])
    1.0
    """
    return _impurity(_label_shares(labels, sample_weight), "entropy")


@_also_on_dask
def gini(labels: Any, sample_weight: Any = None) -> float:
    """Return the Gini impurity of the labels: 1 - Σ p².

    Parameters
    ----------
    labels : list, array or series
        One label per row, with none missing.
    sample_weight : list, array or series, optional
        How many times each row counts.

    Returns
    -------
    float

    Examples
    --------
    >>> import ctree
    >>> ctree.gini(["red", "blue"], sample_weight=[3, 1])
    0.375
    """
    return _impurity(_label_shares(labels, sample_weight), "gini")


@_also_on_dask
def feature_entropy(feature: Any, sample_weight: Any = None) -> float:
    """Return the entropy of a feature's own values in bits: C4.5's split information.

    Parameters
    ----------
    feature : list, array or series
        One value per row. The missing ones form one more group.
    sample_weight : list, array or series, optional
        How many times each row counts.

    Returns
    -------
    float

    Examples
    --------
    >>> import ctree
    >>> ctree.feature_entropy(["a", "a", "b", None])
    1.5
    """
    warn_of_reordered_rows(feature=feature, sample_weight=sample_weight)
    return _impurity(_shares(*_code(_read(feature, "feature")), sample_weight), "entropy")


@_also_on_dask
def conditional_entropy(feature: Any, labels: Any, sample_weight: Any = None) -> float:
    """Return the entropy of the labels within the feature's groups, averaged by weight: H(D|A).

    Parameters
    ----------
    feature : list, array or series
        One value per row. With gaps, the result is the entropy less the information gain.
    labels : list, array or series
        One label per row, with none missing.
    sample_weight : list, array or series, optional
        How many times each row counts.

    Returns
    -------
    float

    Examples
    --------
    >>> import ctree
    >>> ctree.conditional_entropy(["a", "a", "b", "b"], [0, 1, 1, 1])
    0.5
    """
    return _tabulate(feature, labels, sample_weight).remainder("entropy")


@_also_on_dask
def information_gain(feature: Any, labels: Any, sample_weight: Any = None) -> float:
    """Return ID3's score of a feature in bits: H(D) - H(D|A).

    Parameters
    ----------
    feature : list, array or series
        One value per row. With gaps, the result is the gain on the known rows, times their share
        of the weight.
    labels : list, array or series
        One label per row, with none missing.
    sample_weight : list, array or series, optional
        How many times each row counts.

    Returns
    -------
    float

    Examples
    --------
    >>> import ctree
    >>> round(ctree.information_gain(list("ααααββ"), list("AAABBB")), 4)
    0.4591
    """
    return _tabulate(feature, labels, sample_weight).gain("entropy")


@_also_on_dask
def information_gain_ratio(feature: Any, labels: Any, sample_weight: Any = None) -> float:
    """Return C4.5's score of a feature: its information gain divided by its own entropy.

    Parameters
    ----------
    feature : list, array or series
        One value per row, or a gap. A constant feature scores 0.
    labels : list, array or series
        One label per row, with none missing.
    sample_weight : list, array or series, optional
        How many times each row counts.

    Returns
    -------
    float

    Examples
    --------
    >>> import ctree
    >>> ctree.information_gain_ratio(["a", "b", "c", "d"], [0, 0, 1, 1])
    0.5
    """
    cells = _tabulate(feature, labels, sample_weight)
    split_information = _impurity(np.bincount(cells.group, cells.share), "entropy")
    return min(cells.gain("entropy") / split_information, 1.0) if split_information else 0.0


@_also_on_dask
def gini_index(feature: Any, labels: Any, sample_weight: Any = None) -> float:
    """Return CART's score of a feature: the Gini impurity within its groups, averaged by weight.

    Parameters
    ----------
    feature : list, array or series
        One value per row. With gaps, the result is the labels' Gini impurity, less its fall on
        the known rows times their share of the weight.
    labels : list, array or series
        One label per row, with none missing.
    sample_weight : list, array or series, optional
        How many times each row counts.

    Returns
    -------
    float

    Examples
    --------
    >>> import ctree
    >>> round(ctree.gini_index(list("ααααββ"), list("AAABBB")), 4)
    0.25
    """
    return _tabulate(feature, labels, sample_weight).remainder("gini")


class _Cells(NamedTuple):
    """The occupied cells of the table of groups by labels, in order of group."""

    group: NDArray[np.int64]
    label: NDArray[np.int64]
    share: NDArray[np.float64]  # of the whole weight
    known: NDArray[np.bool_]  # false in the group of rows that lack the feature

    def gain(self, impurity: _Impurity) -> float:
        before, after = self._known_costs(impurity)
        return before - after if before - after > _ROUNDING * before else 0.0

    def remainder(self, impurity: _Impurity) -> float:
        before, after = self._known_costs(impurity)
        # Without gaps the bracket is exactly 0, so pure groups give exactly 0.
        return after + max(_impurity(np.bincount(self.label, self.share), impurity) - before, 0.0)

    def _known_costs(self, impurity: _Impurity) -> tuple[float, float]:
        """Return share × impurity of the known rows, together and summed over their groups."""
        shares = self.share[self.known]
        together = _impurity(np.bincount(self.label[self.known], shares), impurity)
        return together, total_cost(shares, self.group[self.known], impurity)


def _impurity(shares: NDArray[Any], impurity: _Impurity) -> float:
    """Return the impurity of one set, times its share of the weight."""
    return total_cost(shares.astype(np.float64), np.zeros(len(shares), np.int64), impurity)


def _read(values: Any, name: str, row_count: int | None = None) -> Column:
    column = read_column(read_vector(values, name, row_count), name)
    if not len(column.data):
        raise ValueError(f"{name} is empty. Pass at least one value.")
    return column


def _code(column: Column) -> tuple[NDArray[Any], int]:
    """Return a code for each row, and how many codes there are."""
    codes, distinct = column.coded()
    return np.ascontiguousarray(codes), len(distinct)


def _read_labels(labels: Any, row_count: int | None = None) -> tuple[NDArray[Any], int]:
    column = _read(labels, "labels", row_count)
    codes, count = _code(column)
    if column.may_have_gaps:
        require_labels(codes, "labels")
    return codes, count


def _label_shares(labels: Any, sample_weight: Any) -> NDArray[np.float64]:
    warn_of_reordered_rows(labels=labels, sample_weight=sample_weight)
    return _shares(*_read_labels(labels), sample_weight)


def _shares(codes: NDArray[Any], count: int, sample_weight: Any) -> NDArray[np.float64]:
    """Return each code's share of the weight, and last that of the gaps."""
    totals = cross_tabulate(codes, codes, read_weights(sample_weight, len(codes)), 0, count)[0]
    return np.asarray(totals / totals.sum())


def _tabulate(feature: Any, labels: Any, sample_weight: Any) -> _Cells:
    warn_of_reordered_rows(feature=feature, labels=labels, sample_weight=sample_weight)
    groups, group_count = _code(_read(feature, "feature"))
    classes, class_count = _read_labels(labels, len(groups))
    weights = read_weights(sample_weight, len(groups))
    width = class_count + 1
    if group_count * width <= 4 * len(groups):
        table = cross_tabulate(groups, classes, weights, group_count, class_count).ravel()
        cells = np.flatnonzero(table).astype(np.int64)
        totals = table[cells]
    else:  # the full table would outgrow the input
        pairs = groups.astype(np.int64) % (group_count + 1) * width + classes
        cells, cell_of_row = np.unique(pairs, return_inverse=True)
        totals = np.bincount(cell_of_row, weights)
    group, label = np.divmod(cells, width)
    return _Cells(group, label, totals / totals.sum(), known=group < group_count)
