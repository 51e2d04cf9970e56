"""Rows, tests and nodes, and how a row finds its way down a tree."""

from dataclasses import dataclass, field, replace

import numpy as np

from ctree.tree import BLEND, STOP

UNKNOWN = -3  # in place of a branch: the test has no answer for this value
EPSILON = 1e-6  # C4.5 takes weights, gains and errors this close as equal
ROUNDING = 1e-11  # elsewhere, figures are equal when this close in proportion


@dataclass
class Rows:
    """The training rows at a node. ``fraction`` is how much of each row came this far."""

    X: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    fraction: np.ndarray
    class_count: int

    @classmethod
    def of(cls, training):
        columns = [training.table.column(index) for index in range(len(training.level_counts))]
        whole = np.ones(training.table.row_count)
        weight = whole if training.weights is None else training.weights
        X = np.column_stack(columns).astype(float)
        return cls(X, training.outcome, weight, whole, training.class_count)

    def part(self, shares):
        """Return these shares of the rows."""
        kept = shares > 0
        weight, fraction = (self.weight * shares)[kept], (self.fraction * shares)[kept]
        return replace(self, X=self.X[kept], y=self.y[kept], weight=weight, fraction=fraction)

    @property
    def total(self):
        return self.weight.sum()

    @property
    def value(self):
        """The weight of each class, or the mean target."""
        if self.class_count:
            return np.bincount(self.y, self.weight, self.class_count)
        return np.array([np.average(self.y, weights=self.weight)])

    def cost(self, impurity, members):
        """Return weight × impurity of each set of rows; the last axis of ``members`` marks one."""
        weights = members * self.weight
        total = weights.sum(axis=-1)
        divisor = np.where(total > 0, total, 1)[..., None]
        if impurity == "squared_error":
            mean = (weights * self.y).sum(axis=-1, keepdims=True) / divisor
            return (weights * (self.y - mean) ** 2).sum(axis=-1)
        shares = weights @ np.eye(self.class_count)[self.y] / divisor
        if impurity == "gini":
            return total * (shares * (1 - shares)).sum(axis=-1)
        return -total * x_log_x(shares).sum(axis=-1)

    def own_cost(self, impurity):
        return float(self.cost(impurity, np.ones(len(self.y))))


@dataclass
class Test:
    """A threshold, or a branch for each of some levels."""

    feature: int
    threshold: float | None = None
    branches: dict[int, int] | None = None
    reversed: bool = False
    gap_branch: int = UNKNOWN  # set when the test has learnt where gaps go
    agreement: float = 1.0
    adjusted_agreement: float = 1.0

    @property
    def branch_count(self):
        return max(1, self.gap_branch, *(self.branches or {}).values()) + 1

    def route(self, X):
        """Return each row's branch: STOP for a level that has none, UNKNOWN for a gap."""
        values = X[:, self.feature]
        if self.branches is None:
            branch = ((values > self.threshold) != self.reversed).astype(int)
        else:
            branch = np.full(len(values), STOP)
            for level, its_branch in self.branches.items():
                branch[values == level] = its_branch
        return np.where(np.isnan(values), self.gap_branch, branch)


@dataclass(eq=False)
class Node:
    """A leaf, or a split with its surrogates and children."""

    rows: Rows
    missing: str
    path: tuple[int, ...] = ()  # the branches that led here during growth
    tests: list[Test] = field(default_factory=list)
    missing_branch: int = STOP
    improvement: float = 0.0
    children: list[Node] = field(default_factory=list)

    def make_leaf(self):
        self.tests, self.children, self.missing_branch, self.improvement = [], [], STOP, 0.0

    def walk(self):
        """Yield this node and all below it, depth first."""
        yield self
        for child in self.children:
            yield from child.walk()

    def route(self, X):
        """Return each row's branch, or STOP, or BLEND."""
        branch = np.full(len(X), UNKNOWN)
        for test in self.tests:
            branch = np.where(branch == UNKNOWN, test.route(X), branch)
            if self.missing == "surrogate":
                branch[branch == STOP] = UNKNOWN
        return np.where(branch == UNKNOWN, self.missing_branch, branch)

    def divide(self, smallest_share=0.0):
        """Return the rows of each branch."""
        branch = self.route(self.rows.X)
        members = [branch == each for each in range(self.tests[0].branch_count)]
        known = np.array([self.rows.weight[member].sum() for member in members])
        shares = known / known.sum()
        shares[shares <= smallest_share] = 0
        return [
            self.rows.part(member + (branch == BLEND) * share)
            for member, share in zip(members, shares, strict=True)
        ]

    def apply(self, row):
        """Return the deepest node that the whole row reaches."""
        branch = self.route(row[None])[0]
        return self if branch < 0 else self.children[branch].apply(row)

    def predict(self, row):
        """Return a row's class probabilities, or its target."""
        node = self.apply(row)
        if node.route(row[None])[0] == BLEND:
            answers = [child.predict(row) for child in node.children]
            return np.average(answers, 0, [child.rows.total for child in node.children])
        return node.rows.value / (node.rows.total if node.rows.class_count else 1)


def x_log_x(x):
    return x * np.log2(np.where(x > 0, x, 1))


def first_best(scores, tolerance):
    """Return the position of the first score that is the highest but for ``tolerance``."""
    scores = np.asarray(scores)
    return int(np.argmax(scores >= scores.max() - tolerance))


def at_least(amount, limit):
    return amount >= limit * (1 - ROUNDING)
