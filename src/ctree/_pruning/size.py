"""Pruning to a number of leaves."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np

from ctree.tree import Tree

_COMPARED_BITS = 30  # as in growth: rounding must not order equal improvements


def keep_best_splits(tree: Tree, max_leaves: int) -> Tree:
    """Keep the splits that best-first growth would make of those that the tree has."""
    if tree.n_leaves <= max_leaves:
        return tree
    fractions, exponents = np.frexp(tree.improvement)
    priorities = np.ldexp(np.rint(np.ldexp(fractions, _COMPARED_BITS)), exponents - _COMPARED_BITS)

    def offer(node: int, most_branches: int) -> tuple[float, list[int]] | None:
        children = tree.children_of(node)
        return (priorities.item(node), children) if 0 < len(children) <= most_branches else None

    opened = np.zeros(len(tree), dtype=bool)
    opened[list(best_first(0, offer, max_leaves))] = True
    return tree.cut(~opened)


def best_first[Node](
    root: Node, offer: Callable[[Node, int], tuple[float, Sequence[Node]] | None], max_leaves: int
) -> Iterator[Node]:
    """Replay best-first growth: yield each node as it is split, the oldest first on ties.

    ``offer`` gives the priority and children of a node's best split with at most so many branches.
    """
    frontier: list[tuple[float, int, Node, Sequence[Node]]] = []
    spare_leaves, ages = max_leaves - 1, count()

    def consider(node: Node, age: int) -> None:
        if split := offer(node, spare_leaves + 1):
            heapq.heappush(frontier, (-split[0], age, node, split[1]))

    consider(root, next(ages))
    while frontier and spare_leaves:
        _, age, node, children = heapq.heappop(frontier)
        if len(children) - 1 > spare_leaves:
            consider(node, age)
            continue
        yield node
        spare_leaves -= len(children) - 1
        for child in children:
            consider(child, next(ages))
