"""Breiman's weakest-link pruning: the subtree of least cost + alpha × leaves, for every alpha."""

import sys
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._pruning.links import critical_alphas
from ctree.tree import Floats, Integers, Tree, highest_of

Cost = Literal["impurity", "error"]

TIE = 1e-10
"""Costs and alphas this close, relative to their size, differ by rounding alone."""
LEAST_ALPHA = sys.float_info.min
"""Where splits that save nothing go, since alpha 0 stands for the unpruned tree."""


class PruningPath(dict[str, Floats]):
    """The answer of ``cost_complexity_pruning_path``, read by key or by attribute."""

    @property
    def ccp_alphas(self) -> Floats:
        """The least alpha that gives each subtree."""
        return self["ccp_alphas"]

    @property
    def impurities(self) -> Floats:
        """Each subtree's cost."""
        return self["impurities"]


class Subtrees(NamedTuple):
    """The nested subtrees that pruning passes through, from the whole tree to its root."""

    alphas: Floats
    leaves: Integers
    costs: Floats


class Links(NamedTuple):
    """A tree's splits, from the weakest to the strongest."""

    tree: Tree
    nodes: Integers  # the inner nodes, in that order
    alphas: Floats  # the least alpha that cuts each of them
    savings: Floats  # per node of the tree: its cost less its children's
    unpruned_cost: float

    def prune(self, alpha: float) -> Tree:
        """Return the smallest subtree that is best at this alpha."""
        to_leaf = np.zeros(len(self.tree), dtype=bool)
        to_leaf[self.nodes[: self._count_cut(alpha)]] = True
        return self.tree.cut(to_leaf)

    def lost(self, amounts: NDArray[Any], alphas: Floats) -> NDArray[Any]:
        """For each alpha, sum what each node has in ``amounts`` over the splits that it cuts."""
        running = np.zeros((len(self.nodes) + 1, *amounts.shape[1:]), amounts.dtype)
        amounts.take(self.nodes, axis=0).cumsum(axis=0, out=running[1:])
        totals: NDArray[Any] = running.take(self._count_cut(alphas), axis=0)
        return totals

    def subtrees(self) -> Subtrees:
        """List every subtree that some alpha gives."""
        alphas = np.append(0.0, self.alphas[np.diff(self.alphas, prepend=0.0) > 0])
        leaves = self.tree.n_leaves - self.lost(np.diff(self.tree.child_offsets) - 1, alphas)
        return Subtrees(alphas, leaves, self.unpruned_cost + self.lost(self.savings, alphas))

    def _count_cut(self, alpha: float | Floats) -> Any:
        return self.alphas.searchsorted(alpha * (1 + TIE), side="right")


def weakest_links(tree: Tree, cost: Cost) -> Links:
    """Find the alpha at which each split goes, in n log n."""
    shares = tree.weight / tree.weight[0]
    costs = shares * (tree.impurity if cost == "impurity" else 1 - highest_of(tree.probabilities))
    savings = costs - np.bincount(tree.parent[1:], costs[1:], len(tree))
    savings *= savings > TIE * costs
    inner = (~tree.is_leaf).nonzero()[0]
    alphas = np.maximum(critical_alphas(tree.parent, savings)[inner], LEAST_ALPHA)
    order = alphas.argsort()
    unpruned_cost = float(costs.sum(where=tree.is_leaf))
    return Links(tree, inner[order], _merge_ties(alphas[order]), savings, unpruned_cost)


def misclassification(tree: Tree) -> Floats:
    """Return, for each node and class, 0 if the node predicts the class and otherwise 1."""
    losses = np.ones(tree.value.shape)
    losses[np.arange(len(tree)), tree.majority] = 0
    return losses


def _merge_ties(ascending: Floats) -> Floats:
    """Give alphas that differ only by rounding one value, the lowest."""
    run_starts = ascending.copy()
    run_starts[1:] *= ascending[1:] > ascending[:-1] * (1 + TIE)
    return np.maximum.accumulate(run_starts)
