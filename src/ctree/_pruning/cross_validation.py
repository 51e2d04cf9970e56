"""Choose alpha by cross-validation, scoring all the subtrees of a fold in one pass."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ctree._engine.growing import grow_folds
from ctree._engine.inputs import Training
from ctree._job import Job, Progress
from ctree._pruning.cost_complexity import (
    TIE,
    Cost,
    Links,
    Subtrees,
    misclassification,
    weakest_links,
)
from ctree._pruning.descent import descend
from ctree._pruning.folds import Fold, Mask
from ctree._pruning.held_out import HeldOut
from ctree._table import ArrayTable, Table
from ctree.tree import Floats, Integers, Tree


class PruningRow(NamedTuple):
    """One subtree of the tree that was grown on all rows."""

    alpha: float  # the least that gives it
    leaves: int
    cost: float  # on the training rows
    cv_cost: float  # the mean loss of the held-out rows
    cv_std: float  # the standard error of that mean


class Verdict(NamedTuple):
    """The tree that was grown on all rows, and how each of its subtrees cross-validates."""

    links: Links
    subtrees: Subtrees
    cv_costs: Floats
    cv_stds: Floats

    def best_alpha(self, standard_errors: int) -> float:
        """Return the alpha of the smallest subtree within so many standard errors of the best."""
        lowest = self.cv_costs.min() * (1 + TIE)
        allowed = lowest + standard_errors * self.cv_stds[self.cv_costs <= lowest][-1]
        return float(self.subtrees.alphas[self.cv_costs <= allowed][-1])

    def table(self) -> Table[PruningRow]:
        """Return the figures as users read them."""
        return ArrayTable(PruningRow, (*self.subtrees, self.cv_costs, self.cv_stds))


def cross_validate(
    job: Job, folds: Sequence[Fold], cost: Cost, progress: Progress | None
) -> Verdict:
    """Grow the tree and one for each fold, and score the former's subtrees by the latter's."""
    trees = _grow_all(job, [None, *(fold.grown_on for fold in folds)], progress)
    links = weakest_links(next(trees), cost)
    subtrees = links.subtrees()
    scores = _Scores(job.training, links.tree, _typical_alphas(subtrees.alphas), cost)
    for fold, tree in zip(folds, trees, strict=True):
        scores.add(tree, fold.held_out.nonzero()[0])
    return Verdict(links, subtrees, *scores.mean_and_error())


def _grow_all(job: Job, masks: Sequence[Mask | None], progress: Progress | None) -> Iterator[Tree]:
    """Grow the trees one at a time, reporting their progress as that of one job."""
    finished = 0
    overall = progress and (lambda done: progress((finished + done) / len(masks)))
    for tree in grow_folds(job.training, job.recipe, masks, job.threads, overall):
        finished += 1
        yield tree


def _typical_alphas(alphas: Floats) -> Floats:
    """Return the geometric middle of the range of alphas over which each subtree is best."""
    roots = np.sqrt(alphas)
    return np.append(roots[:-1] * roots[1:], np.inf)


class _Scores:
    """The held-out losses at each alpha, summed over the folds."""

    def __init__(self, training: Training, whole: Tree, alphas: Floats, cost: Cost) -> None:
        self.table = training.table
        self.regression = training.class_count == 0
        self.alphas = alphas
        self.cost = cost
        # Squared losses hold a target's fourth power. Scaling by a power of two keeps that in
        # range and rounds nothing.
        self.unit = 2.0 ** (math.frexp(whole.impurity[0])[1] // 2) if self.regression else 1.0
        self.outcomes = training.outcome / self.unit
        weights = np.ones(self.table.row_count) if training.weights is None else training.weights
        self.weights = weights / weights.max()
        self.held_out_weights = np.zeros(self.table.row_count)
        self.sums = np.zeros((len(alphas), 2))  # of the losses, and of their squares

    def add(self, tree: Tree, rows: Integers) -> None:
        """Count in what a fold's tree, pruned at each alpha, loses on these rows."""
        ends = descend(tree, self.table.take(rows))
        weights = self.weights[rows]
        held_out = HeldOut(
            tree.parent, self._answers(tree), ends, self.outcomes[rows], weights, self.regression
        )
        totals, savings = held_out.split_savings()
        self.sums += totals + weakest_links(tree, self.cost).lost(savings, self.alphas)
        self.held_out_weights[rows] += weights

    def mean_and_error(self) -> tuple[Floats, Floats]:
        """Return the mean loss at each alpha, and its standard error."""
        shares = self.held_out_weights / self.held_out_weights.sum()
        mean, mean_square = np.maximum(self.sums.T / self.held_out_weights.sum(), 0)
        # With equal weights, the sum of the squared shares is one over the number of rows.
        error = np.sqrt(np.maximum(mean_square - mean**2, 0) * np.sum(shares**2))
        return mean * self.unit**2, error * self.unit**2

    def _answers(self, tree: Tree) -> Floats:
        if self.regression:
            return tree.value / self.unit
        if self.cost == "error":
            return misclassification(tree)
        shares = tree.probabilities
        brier: Floats = 1 - 2 * shares + np.sum(shares**2, axis=1, keepdims=True)
        return brier
