"""The fitted tree: flat read-only arrays, and views of one node and one test."""

from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctree._engine.inputs import MissingRule

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

STOP = -1
"""In place of a branch: the row stays at the node, whose own distribution answers."""
BLEND = -2
"""In place of a branch: the row enters every branch, by the branch's share of the weight."""
CLASS_TIE = 1e-12
"""Probabilities this close differ by rounding alone."""


class Shape(IntEnum):
    """How a test turns a value into a branch."""

    THRESHOLD = 0  # a number: branch 0 takes ``x <= threshold``, so +inf takes every known value
    ORDER = 1  # the same, on the index of an ordered level
    LEVELS = 2  # each listed level has a branch


_SHAPES = tuple(Shape)


class Test(NamedTuple):
    """A node's split, or one of its surrogates."""

    feature: int
    shape: Shape
    threshold: float  # NaN for LEVELS
    reversed: bool  # a surrogate may send its low side to branch 1
    branches: dict[int, int]  # for LEVELS: level index to branch
    agreement: float  # 1 for the split itself
    adjusted_agreement: float


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A decision tree whose nodes have any number of children.

    Nodes are numbered depth first from the root, 0, so a subtree is a range of numbers and a
    node's children ascend in branch order. An inner node owns a range of tests: its split, then
    any surrogates. A row takes the branch of the first test that knows its value, and
    ``missing_branch`` if none does. A level that the split does not list stops the row, except
    under ``missing="surrogate"``, where it counts as missing.

    Examples
    --------
    >>> import ctree
    >>> tree = ctree.CARTClassifier().fit([[1.5], [2.5]], ["no", "yes"]).tree_
    >>> tree.node_count, tree[0].split.threshold
    (3, 2.0)
    """

    missing: MissingRule

    # One entry per node.
    parent: Integers  # -1 at the root
    row_count: Floats  # a row divided among branches counts as its fraction
    weight: Floats
    value: Floats  # nodes by classes, holding weights; for regression one column, the mean
    impurity: Floats
    improvement: Floats  # the fall in weight × impurity that the split scored; 0 at a leaf
    missing_branch: Integers  # a branch, STOP or BLEND; STOP at a leaf
    missing_weight: Floats  # training weight that lacked the split's value; 0 at a leaf
    test_offsets: Integers  # one longer: node i owns tests [offsets[i], offsets[i + 1])

    # One entry per test.
    test_feature: Integers
    test_shape: Integers
    test_threshold: Floats
    test_reversed: NDArray[np.bool_]
    test_agreement: Floats
    test_adjusted_agreement: Floats
    level_offsets: Integers  # one longer, as above

    # One entry per listed level, ascending within a test.
    level_index: Integers
    level_branch: Integers

    def __post_init__(self) -> None:
        for name in ARRAY_NAMES:
            getattr(self, name).setflags(False)  # naming `write` would triple the time

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Arrays sent outside the pickle, as Dask sends them, may arrive unaligned.
        for name, value in state.items():
            is_array = isinstance(value, np.ndarray)
            vars(self)[name] = _frozen(np.require(value, requirements="A")) if is_array else value

    def __repr__(self) -> str:
        return f"Tree({self.node_count} nodes, {self.n_leaves} leaves, depth {self.max_depth})"

    def __len__(self) -> int:
        return len(self.parent)

    def __getitem__(self, node: int) -> Node:
        return Node(self, range(len(self))[node])

    @property
    def node_count(self) -> int:
        """The number of nodes, leaves included."""
        return len(self)

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        return int(np.count_nonzero(self.is_leaf))

    @property
    def max_depth(self) -> int:
        """The number of tests on the longest path."""
        return int(self.depth.max())

    @cached_property
    def is_leaf(self) -> NDArray[np.bool_]:
        """Whether each node is a leaf."""
        return _frozen(self.test_offsets[1:] == self.test_offsets[:-1])

    @cached_property
    def feature(self) -> Integers:
        """The column that each node splits on; -1 at a leaf."""
        return self._of_splits(self.test_feature, -1)

    @cached_property
    def threshold(self) -> Floats:
        """Each node's threshold; NaN at a leaf and at a split by levels."""
        return self._of_splits(self.test_threshold, np.nan)

    @cached_property
    def depth(self) -> Integers:
        """The number of tests above each node."""
        ended = np.bincount(self.subtree_end, minlength=len(self) + 1).cumsum()
        return _frozen(np.arange(len(self)) - ended[:-1])

    @cached_property
    def subtree_end(self) -> Integers:
        """One past the last node of each node's subtree."""
        last = self._last_child()
        # Doubling the jump reaches the last leaf in log(depth) rounds.
        while not self.is_leaf[last].all():
            last = last[last]
        return _frozen(last + 1)

    @cached_property
    def children(self) -> Integers:
        """Every node but the root, grouped by parent in branch order."""
        return _frozen(np.argsort(self.parent, kind="stable")[1:])

    @cached_property
    def child_offsets(self) -> Integers:
        """Node i's children are ``children[child_offsets[i]:child_offsets[i + 1]]``."""
        return _frozen(offsets_of(np.bincount(self.parent[1:], minlength=len(self))))

    @cached_property
    def share(self) -> Floats:
        """Each node's part of the weight of it and its siblings, by which BLEND divides a row."""
        family_weight = np.bincount(self.parent + 1, self.weight)
        return _frozen(self.weight / family_weight[self.parent + 1])

    @cached_property
    def probabilities(self) -> Floats:
        """Each node's class shares, for a classifier."""
        return _frozen(self.value / self.value.sum(axis=1, keepdims=True))

    @cached_property
    def majority(self) -> Integers:
        """The number of the class that each node predicts, for a classifier."""
        return _frozen(most_probable(self.probabilities))

    @cached_property
    def used_features(self) -> tuple[int, ...]:
        """The columns that some split or surrogate reads, ascending."""
        return tuple(np.bincount(self.test_feature).nonzero()[0].tolist())

    def children_of(self, node: int) -> list[int]:
        """Return the numbers of a node's children, in branch order."""
        start, end = self.child_offsets.item(node), self.child_offsets.item(node + 1)
        children: list[int] = self.children[start:end].tolist()
        return children

    def importances(self, feature_count: int) -> Floats:
        """Return each column's share of the improvement; a surrogate earns by its agreement."""
        earned = np.repeat(self.improvement, np.diff(self.test_offsets))
        totals = np.zeros(feature_count)
        np.add.at(totals, self.test_feature, earned * self.test_adjusted_agreement)
        return totals / (totals.sum() or 1.0)

    def cut(self, to_leaf: NDArray[np.bool_]) -> Tree:
        """Return the tree in which the marked nodes are leaves, renumbered."""
        if self.is_leaf[to_leaf].all():
            return self
        cut_until = np.maximum.accumulate(np.where(to_leaf, self.subtree_end, 0))
        kept = np.concatenate(([True], cut_until[:-1] <= np.arange(1, len(self))))
        splits = kept & ~to_leaf
        test_counts, level_counts = np.diff(self.test_offsets), np.diff(self.level_offsets)
        tests = splits.repeat(test_counts)
        levels = tests.repeat(level_counts)
        return Tree(
            missing=self.missing,
            parent=np.concatenate(([-1], kept.cumsum()[self.parent[kept][1:]] - 1)),
            row_count=self.row_count[kept],
            weight=self.weight[kept],
            value=self.value[kept],
            impurity=self.impurity[kept],
            improvement=np.where(splits, self.improvement, 0.0)[kept],
            missing_branch=np.where(splits, self.missing_branch, STOP)[kept],
            missing_weight=np.where(splits, self.missing_weight, 0.0)[kept],
            test_offsets=offsets_of((test_counts * splits)[kept]),
            test_feature=self.test_feature[tests],
            test_shape=self.test_shape[tests],
            test_threshold=self.test_threshold[tests],
            test_reversed=self.test_reversed[tests],
            test_agreement=self.test_agreement[tests],
            test_adjusted_agreement=self.test_adjusted_agreement[tests],
            level_offsets=offsets_of(level_counts[tests]),
            level_index=self.level_index[levels],
            level_branch=self.level_branch[levels],
        )

    def _last_child(self) -> Integers:
        """Return each node's last child, or for a leaf itself."""
        last = np.arange(len(self))
        np.maximum.at(last, self.parent[1:], np.arange(1, len(self)))
        return last

    def _of_splits(self, per_test: NDArray[Any], at_leaf: float) -> NDArray[Any]:
        per_node = np.full(len(self), at_leaf, dtype=per_test.dtype)
        per_node[~self.is_leaf] = per_test[self.test_offsets[:-1][~self.is_leaf]]
        return _frozen(per_node)


ARRAY_NAMES = tuple(field.name for field in fields(Tree) if field.name != "missing")


@dataclass(frozen=True, slots=True)
class Node:
    """One node of a tree, as ``tree[id]`` gives it. Its figures are in the tree's arrays."""

    tree: Tree
    id: int

    @property
    def is_leaf(self) -> bool:
        """Whether the node has no children."""
        return bool(self.tree.is_leaf[self.id])

    @property
    def children(self) -> list[Node]:
        """The node's children in branch order."""
        return [Node(self.tree, child) for child in self.tree.children_of(self.id)]

    @property
    def tests(self) -> list[Test]:
        """The split and then its surrogates, best first; empty at a leaf."""
        start, end = self.tree.test_offsets[self.id : self.id + 2].tolist()
        return [_test_at(self.tree, index) for index in range(start, end)]

    @property
    def split(self) -> Test:
        """The test that an inner node splits on."""
        if self.is_leaf:
            raise ValueError(f"Node {self.id} is a leaf, so it has no split.")
        return _test_at(self.tree, self.tree.test_offsets.item(self.id))


def highest_of(rows: Floats) -> Floats:
    """Return each row's highest value. NumPy is many times slower along short rows in memory."""
    return np.asarray(np.asfortranarray(rows).max(axis=1))


def most_probable(probabilities: Floats) -> Integers:
    """Return each row's most probable class, the first on ties."""
    return np.asarray((probabilities >= highest_of(probabilities)[:, None] - CLASS_TIE).argmax(1))


def offsets_of(counts: NDArray[Any]) -> Integers:
    """Return where each of several consecutive ranges starts, and where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.intp)
    offsets[1:] = counts.cumsum()
    return offsets


def _test_at(tree: Tree, index: int) -> Test:
    start, end = tree.level_offsets.item(index), tree.level_offsets.item(index + 1)
    branches = {}
    if start < end:
        levels = tree.level_index[start:end].tolist()
        branches = dict(zip(levels, tree.level_branch[start:end].tolist(), strict=True))
    return Test(
        tree.test_feature.item(index),
        _SHAPES[tree.test_shape.item(index)],
        tree.test_threshold.item(index),
        tree.test_reversed.item(index),
        branches,
        tree.test_agreement.item(index),
        tree.test_adjusted_agreement.item(index),
    )


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array
