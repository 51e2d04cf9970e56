"""Which rows each fold of a cross-validation grows on, and which it holds out."""

import math
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._engine.inputs import Training
from ctree._job import Job
from ctree._parameters import is_whole, refusal
from ctree.tree import Integers

Mask = NDArray[np.bool_]

_PACKED = np.uint32  # which no column is
_MOST_RANKS = 2**31


class Fold(NamedTuple):
    """Two sets of training rows, neither empty."""

    grown_on: Mask
    held_out: Mask


def check_cv(cv: Any) -> None:
    """Refuse a ``cv`` that can give no folds. A generator could not give them to a second fit."""
    if is_whole(cv):
        usable = cv >= 2
    else:
        usable = not isinstance(cv, str) and (hasattr(cv, "split") or isinstance(cv, Collection))
    if not usable:
        expected = "an integer of at least 2, a splitter, or a list of (train, test) row numbers"
        raise refusal("cv", cv, expected)


def make_folds(cv: Any, job: Job) -> list[Fold]:
    """Return the folds over the training rows. A splitter numbers the rows as they were given."""
    if is_whole(cv):
        return _dealt_folds(job.training, int(cv), job.recipe.seed)
    outcomes, kept = job.given.values, job.given.kept_rows()
    row_count = len(outcomes)
    pairs = cv.split(np.arange(row_count)[:, None], outcomes) if hasattr(cv, "split") else cv
    folds = [_fold_of(pair, row_count, kept) for pair in pairs]
    folds = [fold for fold in folds if fold.grown_on.any() and fold.held_out.any()]
    if not folds:
        raise ValueError("cv gave no fold with both training and test rows of positive weight.")
    return folds


def _fold_of(pair: Any, row_count: int, kept: Integers | None) -> Fold:
    masks = np.zeros((2, row_count), dtype=bool)
    try:
        for mask, rows in zip(masks, pair, strict=True):
            mask[np.asarray(rows) if len(rows) else []] = True
    except (IndexError, TypeError, ValueError) as error:
        raise ValueError(
            f"cv must give (train, test) pairs of row numbers below {row_count}: {error}"
        ) from None
    return Fold(*(mask if kept is None else mask[kept] for mask in masks))


def _dealt_folds(training: Training, count: int, seed: int) -> list[Fold]:
    """Shuffle the rows and deal them out class by class, so that any class size will do."""
    row_count = training.table.row_count
    if row_count == 1:
        return [Fold(np.ones(1, dtype=bool), np.ones(1, dtype=bool))]
    count = min(count, row_count)
    # RandomState, unlike Generator, promises the same stream in every release of NumPy.
    order = _by_content(training)[np.random.RandomState(seed).permutation(row_count)]
    if training.class_count:
        order = order[np.argsort(training.outcome[order].astype(np.uint16), kind="stable")]  # radix
    numbers = np.empty(row_count, dtype=np.min_scalar_type(count))
    numbers[order] = np.arange(row_count) % count
    return [Fold(numbers != number, numbers == number) for number in range(count)]


def _by_content(training: Training) -> Integers:
    """Sort the rows by what they hold, so that the order they came in cannot change the folds."""
    row_count = training.table.row_count
    columns = map(training.table.column, range(len(training.level_counts)))
    places = np.zeros(row_count, dtype=np.int64)  # where each row's run of equal rows starts
    tied = np.arange(row_count)
    for key in _packed((*columns, training.outcome, training.weights)):
        ranks = key[tied] if key.dtype == _PACKED else np.unique(key[tied], return_inverse=True)[1]
        pairs = places[tied] * _MOST_RANKS + ranks
        order = pairs.argsort()
        tied, pairs = tied[order], pairs[order]
        # Each new run starts after the others that came out of the same former run.
        starts = _run_starts(pairs)
        places[tied] += starts - _run_starts(pairs // _MOST_RANKS)
        tied = tied[np.bincount(starts)[starts] > 1]
        if not len(tied):
            break
    return np.argsort(places)


def _packed(keys: Iterable[NDArray[Any] | None]) -> Iterator[NDArray[Any]]:
    """Yield keys that sort as these do, with neighbouring ones of small integers made into one."""
    packed, size = np.zeros(1, _PACKED), 1
    for key in keys:
        if key is None:
            continue
        span = int(key.max()) - int(key.min()) + 1 if key.dtype.kind == "i" else math.inf
        if size > 1 and size * span > _MOST_RANKS:
            yield packed
            packed, size = np.zeros(1, _PACKED), 1
        if span > _MOST_RANKS:
            yield key
        else:
            packed = packed * _PACKED(span) + (key - key.min()).astype(_PACKED)
            size *= int(span)
    if size > 1:
        yield packed


def _run_starts(ascending: NDArray[Any]) -> Integers:
    """Return, for each value, the place of the first that equals it."""
    starts = np.arange(len(ascending))
    starts[1:] *= ascending[1:] != ascending[:-1]
    return np.maximum.accumulate(starts)
