"""A tree as a table of if-then rules."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ctree._data import encode_labels, read_targets, read_weights
from ctree._data.pairing import warn_of_reordered_rows
from ctree._engine.inputs import EncodedTable
from ctree._estimator import TreeEstimator
from ctree._table import Table
from ctree._views.conditions import Condition, Wording
from ctree._views.names import Names
from ctree.tree import STOP, Floats


class Rule(NamedTuple):
    """One row of ``rules``."""

    node: int
    conditions: str
    prediction: Any
    support: float
    confidence: float | None
    lift: float | None


class _Evidence(NamedTuple):
    """What some rows say of each node. An outcome is a target, or 1 for the node's own class."""

    support: Floats  # the share of the rows that end at the node
    outcome: Floats  # their mean outcome; NaN where it is unknown
    baseline: Floats  # the mean of the same outcome over all the rows


def rules(
    model: TreeEstimator,
    X: Any = None,
    y: Any = None,
    *,
    sample_weight: Any = None,
    feature_names: Names = None,
    class_names: Names = None,
    decimals: int | None = None,
) -> Table[Rule]:
    """Return a rule for each leaf, measured on the training data or on ``X`` and ``y``.

    Rows of ``X`` that stop at an inner node, as with a level never seen, get a rule there.

    Parameters
    ----------
    model : estimator
        A fitted model.
    X, y, sample_weight : optional
        Rows to measure the rules on, such as a holdout. ``X`` alone gives only the support.
    feature_names, class_names : list or mapping, optional
        A name for each column or class in the model's order, or a mapping that renames some.
    decimals : int, optional
        Round thresholds. By default a threshold is as short as it can be while true.

    Returns
    -------
    Table
        ``node``, as ``apply`` numbers it; ``conditions``, one per column; ``prediction``;
        ``support``, the share of the rows that the rule covers; ``confidence``, the share of
        those that it gets right; and ``lift``, the confidence over the class's share of all rows.
        A regression has no confidence; its lift is the rule's mean over a positive overall mean.

    Examples
    --------
    >>> import ctree
    >>> model = ctree.CARTClassifier().fit({"age": [1, 3, 4, 6]}, ["no", "yes", "yes", "no"])
    >>> ctree.rules(model)[1]
    Rule(node=3, conditions='2 < age <= 5', prediction='yes', support=0.5, confidence=1.0, lift=2.0)
    """
    wording = Wording(model, feature_names, class_names, decimals)
    tree = wording.tree
    if X is not None:
        warn_of_reordered_rows(X=X, y=y, sample_weight=sample_weight)
        table = model._encode(X)
        wording.mention_gaps_of(table)
        evidence = _on_rows(model, wording, table, y, sample_weight)
    elif y is None and sample_weight is None:
        evidence = _on_training(wording)
    else:
        raise ValueError("y and sample_weight describe the rows of X. Pass X too, or neither.")

    with np.errstate(all="ignore"):
        lift = np.where(evidence.baseline > 0, evidence.outcome / evidence.baseline, np.nan)
    predictions, confidence = tree.value[:, 0].tolist(), np.full(len(tree), np.nan)
    if wording.classes:
        labels = wording.classes if class_names is None else wording.class_names
        predictions, confidence = (
            [labels[each] for each in tree.majority.tolist()],
            evidence.outcome,
        )
    figures = np.stack([evidence.support, confidence, lift], axis=1)
    wanted = tree.is_leaf | (evidence.support > 0)
    cells = np.where(np.isnan(figures), np.array(None), figures)[wanted].T.tolist()
    worded = zip(_conditions(wording, wanted.tolist()), *cells, strict=True)
    rows = (Rule(node, text, predictions[node], *rest) for (node, text), *rest in worded)
    return Table(rows, Rule._fields)


def _on_training(wording: Wording) -> _Evidence:
    tree = wording.tree
    support = tree.is_leaf * tree.weight / tree.weight[0]
    if not wording.classes:
        return _Evidence(support, tree.value[:, 0], tree.value[0])
    confidence = tree.probabilities[np.arange(len(tree)), tree.majority]
    return _Evidence(support, confidence, tree.probabilities[0, tree.majority])


def _on_rows(
    model: TreeEstimator, wording: Wording, table: EncodedTable, y: Any, sample_weight: Any
) -> _Evidence:
    tree = wording.tree
    if not table.row_count:
        raise ValueError("X has no rows to measure the rules on. Pass some, or leave X out.")
    weights = read_weights(sample_weight, table.row_count)
    weights = np.ones(table.row_count) if weights is None else weights
    weights = weights / weights.sum()
    rows, nodes, shares = model._router.spread(table)
    parts = shares * weights[rows]
    if y is None:
        outcomes, baseline = np.full(len(rows), np.nan), np.array(np.nan)
    elif (classes := model._require_fitted().classes) is not None:
        labels = encode_labels(classes, y, table.row_count)
        outcomes = labels[rows] == tree.majority[nodes]
        # An unknown label is -1: it counts towards the total, and towards no class.
        baseline = np.bincount(labels + 1, weights, len(wording.classes) + 1)[tree.majority + 1]
    else:
        targets = read_targets(y, table.row_count)
        outcomes, baseline = targets[rows], np.array(weights @ targets)
    support = np.bincount(nodes, parts, len(tree)).astype(np.float64)
    with np.errstate(invalid="ignore"):
        outcome = np.bincount(nodes, parts * outcomes, len(tree)) / support
    return _Evidence(support, outcome, baseline)


def _conditions(wording: Wording, wanted: list[bool]) -> Iterator[tuple[int, str]]:
    """Yield each wanted node with all that its path asks, in one clause per column."""
    tree = wording.tree
    paths: list[dict[int, str]] = [{}]  # at each depth above the node: column to clause
    columns = tree.feature[tree.parent].tolist()
    for node, depth in enumerate(tree.depth.tolist()):
        if node:
            del paths[depth:]
            clause = _clause(wording.merged_condition(node))
            paths.append(paths[-1] | {columns[node]: clause})
        if wanted[node]:
            clauses = list(paths[-1].values())
            if not tree.is_leaf[node]:
                clauses.append(_no_branch(wording, node))
            yield node, _joined(clauses)


def _clause(condition: Condition) -> str:
    return f"({condition})" if condition.missing_phrase else str(condition)


def _joined(clauses: list[str]) -> str:
    return " and ".join(clauses) or "always"


def _no_branch(wording: Wording, node: int) -> str:
    """Word the values that stop a row at an inner node."""
    branches = map(wording.condition, wording.tree.children_of(node))
    levels = ", ".join(level for branch in branches for level in branch.levels)
    clause = f"{wording.column(node)} not in {{{levels}}}"
    return f"({clause} or missing)" if wording.tree.missing_branch[node] == STOP else clause
