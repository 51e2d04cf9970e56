"""Lazy predictions, and scores, for a Dask table."""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, cast

import dask.array
import numpy as np
import pandas

from ctree._data import read_targets
from ctree._data.outcomes import read_part_of_weights
from ctree._distributed.cluster import for_each, results
from ctree._distributed.partitions import Partition, as_table, partitions_of
from ctree._distributed.tables import SQUARES, WEIGHT
from ctree._distributed.tallies import Tally, add_up, tally_of
from ctree._engine.inputs import EncodedTable, Training
from ctree._estimator import TreeEstimator
from ctree._outcomes import r_squared, weights_for_judging
from ctree._predictor import Predictor

type Method[Answers] = Callable[[Predictor, Any, int | None], Answers]


class Marks(NamedTuple):
    """How a model does on one partition."""

    weight: float
    mean: float  # the accuracy, or the mean squared error
    targets: Tally | None = None


def lazily[Answers](method: Method[Answers], predictor: Predictor, X: Any) -> Answers:
    """Return a Dask collection, partitioned as X is, in place of the method's array."""
    frame = as_table(X)
    parts = pickle.dumps((predictor.tree, predictor.schema, predictor.classes))
    work = partial(answer, method, parts)
    # Answering for no rows gives the types, and refuses absent columns at once.
    answers = frame.map_partitions(work, meta=work(frame._meta), enforce_metadata=False)
    if isinstance(X, dask.array.Array):
        answers = answers.to_dask_array(lengths=X.chunks[0])
    return cast(Answers, answers)


def score(model: TreeEstimator, X: Any, y: Any, sample_weight: Any) -> float:
    """Return the accuracy or R² over all partitions."""
    model._encode(as_table(X)._meta)
    found = results(*for_each(mark, partitions_of(sample_weight, X=X, y=y), model))
    marks: list[Marks] = [each for each in found if each is not None]
    weights = weights_for_judging([each.weight for each in marks], len(marks))
    mean = float(np.average([each.mean for each in marks], weights=weights))
    if not (tallies := [each.targets for each in marks if each.targets]):
        return mean
    total = add_up(tallies).total
    return r_squared(mean, total[SQUARES] / total[WEIGHT])


# The rest runs on the workers.


def answer(method: Method[Any], parts: bytes, X: pandas.DataFrame) -> Any:
    """Answer for one partition, under its index. Each class's probability is a column."""
    predictor = Predictor(*pickle.loads(parts))
    answers = method(predictor, X, 1)
    if answers.ndim == 2:
        return pandas.DataFrame(answers, X.index, predictor.classes)
    return pandas.Series(answers, X.index, object if answers.dtype.kind in "OSU" else None)


def mark(partition: Partition, model: Any) -> Marks | None:
    """Judge the model by one partition, if that has any rows."""
    with partition.reading() as (X, y, sample_weight):
        if not (len(X) or len(y)):
            return None
        weights = read_part_of_weights(sample_weight, len(X))
        weights = np.ones(len(X)) if weights is None else weights
        if not weights.any():
            return Marks(0.0, 0.0)
        if model._estimator_type == "classifier":
            return Marks(weights.sum(), model.score(X, y, weights))
        targets, kept = read_targets(y, len(X)), weights > 0
        error = np.average((targets - model.predict(X)) ** 2, weights=weights)
    rows = Training(EncodedTable([], int(kept.sum())), [], [], targets[kept], 0, weights[kept])
    return Marks(weights.sum(), error, tally_of(rows))
