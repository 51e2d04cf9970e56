"""The tables of scores from which the textbooks choose a split."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree import _parameters as check
from ctree._data import Feature, Kind, check_class_count, learn_schema, read_table, read_weights
from ctree._data.frames import is_dask
from ctree._data.kinds import FEW_LEVELS, Rules, decide, is_identifier_name, needs_values
from ctree._data.learning import chosen_columns
from ctree._data.pairing import warn_of_reordered_rows
from ctree._data.summary import summarise
from ctree._data.tables import RawTable
from ctree._engine.growing import score_columns
from ctree._engine.inputs import UNSEEN, Training
from ctree._engine.predict import Router
from ctree._estimator import TreeEstimator
from ctree._table import Table
from ctree._views.conditions import require_model
from ctree._views.values import threshold_value
from ctree.id3 import ID3Classifier
from ctree.measures import gini_index
from ctree.tree import Floats


class Ranking(NamedTuple):
    """One row of ``rank_features``."""

    feature: str
    gain: float
    gain_ratio: float
    gini_index: float
    threshold: Any
    missing: float
    identifier: bool


class Candidate(NamedTuple):
    """One row of ``candidates``."""

    feature: str
    gain: float | None = None
    gain_ratio: float | None = None
    impurity_after: float | None = None
    threshold: Any = None
    missing: float | None = None
    winner: bool = False
    tied: bool = False


def rank_features(
    X: Any, y: Any, sample_weight: Any = None, *, categorical_features: Any = None
) -> Table[Ranking]:
    """Return each column's scores as the root of a tree, the highest gain first.

    All three scores are of the split that ID3 would make: a branch per level, or the cut of a
    number with the highest gain.

    Parameters
    ----------
    X, y, sample_weight
        As for a classifier's ``fit``.
    categorical_features : list, optional
        Columns to read as categories, whatever they hold.

    Returns
    -------
    Table
        ``feature``, ``gain``, ``gain_ratio``, ``gini_index``, ``threshold`` (None for levels),
        ``missing`` (the share of the rows) and ``identifier``. An identifier scores well by
        memorising the rows, so a fit leaves it out and it is listed last.

    Examples
    --------
    >>> import ctree
    >>> X = {"sky": ["sun", "sun", "sun", "rain"], "wind": [2, 4, 8, 9]}
    >>> ranking = ctree.rank_features(X, ["walk", "walk", "bus", "bus"])
    >>> [(row.feature, round(row.gain, 4), row.threshold) for row in ranking]
    [('wind', 1.0, 6.0), ('sky', 0.3113, None)]
    """
    if is_dask(X):
        from ctree._distributed.measuring import rankings

        rows = rankings(X, y, sample_weight, categorical_features)
    else:
        rows = _rankings(X, y, sample_weight, categorical_features)
    # Rounded, so that gains which differ by rounding alone stay in column order.
    rows.sort(key=lambda row: (row.identifier, -round(row.gain, 12)))
    return Table(rows, Ranking._fields)


def _rankings(X: Any, y: Any, sample_weight: Any, categorical_features: Any) -> list[Ranking]:
    warn_of_reordered_rows(X=X, y=y, sample_weight=sample_weight)
    id3, raw = ID3Classifier(), read_table(X)
    outcomes = id3._read_outcomes(y, read_weights(sample_weight, raw.row_count), raw.row_count)
    kept = outcomes.kept_rows()
    schema, table = learn_schema(
        raw,
        categorical_features=categorical_features,
        discrete_numbers=True,
        keep=kept,
        keep_identifiers=True,
    )
    training = id3._as_training(schema, table, outcomes.take(kept))
    check_class_count(schema, training.class_count)
    scores = score_columns(training, id3._recipe_for(table.row_count, raw.column_count))
    chosen = chosen_columns(categorical_features, raw.names)
    rows = []
    for index, feature in enumerate(schema.features):
        column, valid = np.asarray(table.column(index)), scores.valid[index]
        threshold = float(scores.threshold[index]) if valid else math.nan
        gaps = np.isnan(column)
        groups = (
            column if math.isnan(threshold) else np.where(gaps, np.nan, _low(column, threshold))
        )
        rows.append(
            Ranking(
                feature.name,
                gain=float(scores.gain[index]) if valid else 0.0,
                gain_ratio=float(scores.gain_ratio[index]) if valid else 0.0,
                gini_index=gini_index(groups, training.outcome, training.weights),
                threshold=threshold_value(feature, threshold),
                missing=float(np.average(gaps, weights=training.weights)),
                identifier=not chosen[index] and _is_identifier(raw, index, feature, kept),
            )
        )
    return rows


def candidates(
    model: TreeEstimator, X: Any, y: Any, node: int = 0, *, sample_weight: Any = None
) -> Table[Candidate]:
    """Return every column's best split at a node, as the model's own algorithm scores it.

    Parameters
    ----------
    model : estimator
        A fitted model.
    X, y, sample_weight
        Usually the training data. A row that was divided above the node counts by its part.
    node : int, default=0
        The node's number, as ``export_text``, ``rules`` and ``apply`` give it.

    Returns
    -------
    Table
        In column order: ``feature``; ``gain``, the fall in the model's impurity; ``gain_ratio``,
        if that is entropy; ``impurity_after``, such as CART's Gini index; ``threshold``;
        ``missing``, the share of the node's rows; ``winner``; and ``tied``, for all of several
        columns with the winning score. A column that cannot split the node has no scores.

    Examples
    --------
    >>> import ctree
    >>> X, y = {"sky": ["sun", "rain"], "wind": [2, 9]}, ["walk", "bus"]
    >>> table = ctree.candidates(ctree.ID3Classifier().fit(X, y), X, y)
    >>> [(row.feature, row.gain, row.winner, row.tied) for row in table]
    [('sky', 1.0, True, True), ('wind', 1.0, False, True)]
    """
    require_model(model)
    if not (check.is_whole(node) and 0 <= node < len(model.tree_)):
        raise check.refusal("node", node, f"a node's number, from 0 to {len(model.tree_) - 1}")
    warn_of_reordered_rows(X=X, y=y, sample_weight=sample_weight)
    training, recipe = model._training(X, y, sample_weight), model._recipe()
    training, shares = _without_unseen(training), _shares_at(model, training, node)
    scores = score_columns(training.at_node(shares), recipe)
    weights = shares if training.weights is None else shares * training.weights
    has_tie = np.count_nonzero(scores.tied) > 1
    rows = []
    for index, feature in enumerate(model.schema_.features):
        if feature.kind is Kind.IGNORED:
            continue
        column = np.asarray(training.table.column(index))
        row = Candidate(feature.name, missing=float(np.average(np.isnan(column), weights=weights)))
        if scores.valid[index]:
            gain = float(scores.gain[index])
            row = row._replace(
                gain=gain,
                gain_ratio=float(scores.gain_ratio[index])
                if recipe.impurity == "entropy"
                else None,
                # A corrected gain is not a difference of impurities.
                impurity_after=None if recipe.mdl_correction else max(scores.impurity - gain, 0.0),
                threshold=_cut(feature, column, float(scores.threshold[index]), recipe.selection),
                winner=index == scores.winner,
                tied=bool(has_tie and scores.tied[index]),
            )
        rows.append(row)
    return Table(rows, Candidate._fields)


def _low(column: NDArray[Any], threshold: float) -> NDArray[np.bool_]:
    """Compare in float64, where NumPy would round the threshold to a float32 column's type."""
    return column.astype(np.float64, copy=False) <= threshold


def _cut(feature: Feature, column: NDArray[Any], midpoint: float, selection: str) -> Any:
    """Return a threshold as the tree would have it: C4.5 moves it down to a training value."""
    if selection == "gain_ratio" and math.isfinite(midpoint):
        return feature.decode(column[_low(column, midpoint)].max())
    return threshold_value(feature, midpoint)


def _shares_at(model: TreeEstimator, training: Training, node: int) -> Floats:
    """Return the part of each row that reaches a node."""
    tree = model.tree_
    above = (np.arange(len(tree)) < node) & (tree.subtree_end > node)
    # Rows need only the splits above the node, and cutting all others renumbers it.
    place = np.count_nonzero(above[tree.parent[1 : node + 1]])
    rows, ends, parts = Router(tree.cut(~above)).spread(training.table)
    below = ends == place
    if not below.any():
        raise ValueError(f"No row of X reaches node {node}. Pass the training data.")
    return np.bincount(rows[below], parts[below], training.table.row_count).clip(max=1.0)


def _without_unseen(training: Training) -> Training:
    """Count a level that the model never saw as missing, since no branch could be named for it."""
    columns = [training.table.column(index) for index in range(len(training.level_counts))]
    for index, column in enumerate(columns):
        if column is not None and training.level_counts[index]:
            columns[index] = np.where(column == UNSEEN, np.nan, column)
    return training._replace(table=training.table._replace(columns=columns))


def _is_identifier(raw: RawTable, index: int, feature: Feature, kept: NDArray[Any] | None) -> bool:
    name = feature.name
    if len(feature.levels) <= FEW_LEVELS and not is_identifier_name(name):
        return False  # without reading the column again
    column = raw.column(index, name) if kept is None else raw.column(index, name).take(kept)
    summary = summarise(column, needs_values(name, column, Rules()))
    return decide(name, summary, Rules()).kind is Kind.IGNORED
