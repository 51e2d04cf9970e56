"""The three algorithms side by side on one table."""

from typing import Any, NamedTuple

import numpy as np

from ctree._classifier import TreeClassifier
from ctree._data import read_table
from ctree._data.pairing import warn_of_reordered_rows
from ctree._engine.predict import Router
from ctree._job import Job
from ctree._pruning.folds import Fold, check_cv, make_folds
from ctree._table import Table
from ctree.c45 import C45Classifier
from ctree.cart import CARTClassifier
from ctree.id3 import ID3Classifier
from ctree.tree import Integers, Tree, most_probable

_ALGORITHMS = {"ID3": ID3Classifier, "C4.5": C45Classifier, "CART": CARTClassifier}


class Comparison(NamedTuple):
    """One row of ``compare``."""

    algorithm: str
    accuracy: float
    accuracy_std: float
    training_accuracy: float
    leaves: int
    depth: int
    root: str | None


def compare(X: Any, y: Any, cv: Any = 5, *, categorical_features: Any = None) -> Table[Comparison]:
    """Return ID3, C4.5 and CART side by side, at their default settings and on the same folds.

    Parameters
    ----------
    X, y
        As for a classifier's ``fit``.
    cv : int, splitter or list of (train, test) row numbers, default=5
        A count gives stratified, shuffled folds that are the same on every run.
    categorical_features : list, optional
        Columns to read as categories, whatever they hold.

    Returns
    -------
    Table
        ``algorithm``; the mean held-out ``accuracy`` and its ``accuracy_std`` over the folds; and
        the ``training_accuracy``, ``leaves``, ``depth`` and ``root`` column of a fit on all rows.

    Examples
    --------
    >>> import ctree
    >>> X, y = {"sky": ["sun", "rain"] * 5}, ["walk", "bus"] * 5
    >>> [(row.algorithm, row.accuracy, row.root) for row in ctree.compare(X, y)]
    [('ID3', 1.0, 'sky'), ('C4.5', 1.0, 'sky'), ('CART', 1.0, 'sky')]
    """
    check_cv(cv)
    warn_of_reordered_rows(X=X, y=y)
    raw = read_table(X)
    models = [kind(categorical_features=categorical_features) for kind in _ALGORITHMS.values()]
    # Only ID3 reads columns in its own way, so the other two share one encoding.
    id3, c45 = (model._prepare(raw, y, None) for model in models[:2])
    cart = c45._replace(recipe=models[2]._recipe_for(raw.row_count, raw.column_count))
    folds = make_folds(cv, cart)
    entrants = zip(_ALGORITHMS, models, (id3, c45, cart), strict=True)
    return Table((_assess(*entrant, folds) for entrant in entrants), Comparison._fields)


def _assess(name: str, model: TreeClassifier, job: Job, folds: list[Fold]) -> Comparison:
    accuracies = [
        _accuracy(_fit(model, job, fold.grown_on.nonzero()[0]), job, fold.held_out.nonzero()[0])
        for fold in folds
    ]
    tree, _ = model._learn(job, None)
    return Comparison(
        name,
        accuracy=float(np.mean(accuracies)),
        accuracy_std=float(np.std(accuracies)),
        training_accuracy=_accuracy(tree, job, np.arange(job.training.table.row_count)),
        leaves=tree.n_leaves,
        depth=tree.max_depth,
        root=None if tree.is_leaf[0] else job.schema.features[tree.feature[0]].name,
    )


def _fit(model: TreeClassifier, job: Job, rows: Integers) -> Tree:
    whole = job.training
    part = whole._replace(table=whole.table.take(rows), outcome=whole.outcome[rows])
    return model._learn(job._replace(training=part), None)[0]


def _accuracy(tree: Tree, job: Job, rows: Integers) -> float:
    router = Router(tree)
    ends, divided = router.apply(job.training.table.take(rows), job.threads)
    predicted = tree.majority[ends]
    blends = router.blend(job.training.table, rows[divided], tree.probabilities)
    predicted[divided] = most_probable(blends)
    return float(np.mean(predicted == job.training.outcome[rows]))
