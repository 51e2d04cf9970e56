"""The words for a tree's branches and nodes, which every view shares.

Nothing here is escaped: each view makes the text inert in its own medium.
"""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ctree import _parameters as check
from ctree._data.schema import Kind
from ctree._engine.inputs import UNSEEN, EncodedTable
from ctree._estimator import TreeEstimator
from ctree._table import level_text
from ctree._views.names import Names, renamed
from ctree._views.values import Cut, cut_of, number_text, value_text
from ctree.c45 import C45Classifier
from ctree.tree import BLEND, Node, Shape, Test

_SIGNS = {"<=": "≤", ">=": "≥"}


class Condition(NamedTuple):
    """What is asked of one column. ``str`` gives it whole, and ``phrase`` without the column."""

    name: str
    low: Cut | None = None
    high: Cut | None = None
    levels: tuple[str, ...] = ()
    only_missing: bool = False
    missing_share: float = 0.0  # how much of a row that lacks the value passes
    by_surrogate: bool = False  # whether such a row passes depends on its other columns

    def __str__(self) -> str:
        if self.low and self.high:
            return f"{self.low.text} {'<' if self.low.goes_low else '<='} {self.name} {self.phrase}"
        return f"{self.name} {self.phrase}"

    def without_missing(self) -> Condition:
        """Return the condition without what it adds on missing values."""
        return self._replace(missing_share=0.0)

    def after(self, earlier: Condition) -> Condition:
        """Return what this and an earlier condition on the same column ask together."""
        return Condition(
            self.name,
            None if self.only_missing else self.low or earlier.low,
            None if self.only_missing else self.high or earlier.high,
            self.levels,
            self.only_missing,
            self.missing_share * earlier.missing_share,
            self.by_surrogate or earlier.by_surrogate,
        )

    @property
    def phrase(self) -> str:
        """The words after the column's name, such as ``<= 2.5 or missing`` or ``in {a, b}``."""
        return f"{self.known_phrase} {self.missing_phrase}".removesuffix(" ")

    @property
    def known_phrase(self) -> str:
        """The part of the phrase that is about known values, or that there are none."""
        if self.only_missing:
            return "is missing"
        if len(self.levels) == 1:
            return f"= {self.levels[0]}"
        if self.levels:
            return f"in {{{', '.join(self.levels)}}}"
        if self.high:
            return f"{'<=' if self.high.goes_low else '<'} {self.high.text}"
        if self.low:
            return f"{'>' if self.low.goes_low else '>='} {self.low.text}"
        return "is not missing"

    @property
    def typeset_phrase(self) -> str:
        """The known phrase, with its sign as one character: ``≤ 2.5``."""
        sign, rest = self.known_phrase.split(" ", 1)
        return f"{_SIGNS.get(sign, sign)} {rest}"

    @property
    def missing_phrase(self) -> str:
        """The part of the phrase that lets missing values pass too; empty if it does not."""
        if self.only_missing or not self.missing_share:
            return ""
        if self.by_surrogate:
            return "or missing by surrogate"
        if self.missing_share < 1:
            return f"or {percent(self.missing_share)} of missing"
        return "or missing"


# What is known of a column before any split on it, if it has no gaps and if it has.
_UNASKED = Condition(""), Condition("", missing_share=1.0)


class Wording:
    """Words one fitted model. Nodes are given by number, and are worded only when asked for.

    ``feature_names`` and ``class_names`` are lists in the model's order, or mappings that rename
    some. ``decimals`` rounds thresholds and means. Branches say where missing values go for
    the columns that had gaps in training and those in ``gaps``; ``missing_note`` covers the rest.
    """

    def __init__(
        self,
        model: TreeEstimator,
        feature_names: Names = None,
        class_names: Names = None,
        decimals: int | None = None,
        gaps: Collection[int] = (),
    ) -> None:
        require_model(model)
        self.tree = model.tree_
        self.features = model.schema_.features
        classes = model._require_fitted().classes
        self.classes: list[Any] = [] if classes is None else classes.tolist()  # none in regression
        own_names = [feature.name for feature in self.features]
        self.feature_names = renamed(own_names, feature_names, "feature_names")
        self.class_names = renamed(self.classes, class_names, "class_names") if self.classes else []
        self._decimals = check.limit("decimals", decimals, 0)
        self.gaps = {*gaps, *self.tree.feature[self.tree.missing_weight > 0].tolist()}
        # C4.5 cuts at a training value, whose every digit matters to the rows that have it.
        self._cuts_at_values = isinstance(model, C45Classifier)
        self._branches: dict[int, Condition] = {}
        self._merged: dict[int, Condition] = {}
        self._sides: dict[tuple[Any, ...], list[Condition]] = {}  # a large tree repeats its tests
        self._spans: dict[int, range] = {}  # the ordered levels that can reach a node
        self._latest: dict[int, int] = {}  # for each column, the trail's last branch on it, or 0
        self._trail: dict[int, tuple[int, int]] = {}  # node: the entry that it replaced in _latest

    def mention_gaps_of(self, table: EncodedTable) -> None:
        """Also say where missing values go for the columns in which these rows have any."""
        for index in self.tree.used_features:
            column = np.asarray(table.column(index))
            # With surrogates, a level that was never seen counts as missing.
            unseen_is_gap = self.tree.missing == "surrogate" and self.features[index].levels
            if np.isnan(column).any() or (unseen_is_gap and (column == UNSEEN).any()):
                self.gaps.add(index)

    def column(self, node: int) -> str:
        """Return the name of the column that an inner node splits on."""
        return self.feature_names[self.tree.feature.item(node)]

    def condition(self, node: int) -> Condition:
        """Return the condition on the branch into a node, which is not the root."""
        if node not in self._branches:
            self._walk_to(self.tree.parent.item(node))
        return self._branches[node]

    def merged_condition(self, node: int) -> Condition:
        """Return all that the path to a node asks of the column tested last: ``2 < age <= 5``."""
        self.condition(node)
        return self._merged[node]

    def surrogates(self, node: int) -> list[Condition]:
        """Return what each of an inner node's surrogates, best first, sends to its first branch."""
        if not self._has_surrogates(node):
            return []
        return [self.sides(test, 2)[0] for test in self.tree[node].tests[1:]]

    def surrogates_heading(self, node: int) -> str:
        """Return the words that introduce an inner node's surrogates."""
        return f"surrogates for {self.condition(node + 1).without_missing()}:"

    def sides(self, test: Test, branch_count: int, span: range | None = None) -> list[Condition]:
        """Return the known values that a test sends to each branch, of the ordered ``span``."""
        # The threshold of a split by levels is NaN, which equals no key.
        asked = tuple(test.branches.items()) or test.threshold
        key = test.feature, asked, test.reversed, branch_count, span
        if key not in self._sides:
            self._sides[key] = self._word_sides(test, branch_count, span)
        return self._sides[key]

    def _word_sides(self, test: Test, branch_count: int, span: range | None) -> list[Condition]:
        name, levels = self.feature_names[test.feature], self.features[test.feature].levels
        if test.shape is not Shape.THRESHOLD:
            groups = _level_groups(test, branch_count, span or range(len(levels)))
            texts = [tuple(level_text(levels[index]) for index in group) for group in groups]
            sides = [Condition(name, levels=each, only_missing=not each) for each in texts]
        elif test.threshold == math.inf:
            sides = [Condition(name), Condition(name, only_missing=True)]
        else:
            cut = self.cut(test.feature, test.threshold)
            sides = [Condition(name, high=cut), Condition(name, low=cut)]
        sides += [Condition(name, only_missing=True)] * (branch_count - len(sides))
        return sides[::-1] if test.reversed else sides

    def cut(self, feature: int, threshold: float) -> Cut:
        """Return a threshold on a column of numbers, dates or durations."""
        column = self.features[feature]
        if self._decimals is not None and column.kind is Kind.NUMBER:
            return Cut(f"{threshold:.{self._decimals}f}")
        if self._cuts_at_values:
            return Cut(value_text(column, threshold))
        return cut_of(column, threshold)

    def prediction(self, node: int) -> str:
        """Return the name of the class that a node predicts, or its mean."""
        if self.classes:
            return self.class_names[self.tree.majority.item(node)]
        return self.target(float(self.tree.value[node, 0]))

    def target(self, value: float) -> str:
        """Return a regression value to four digits, or more if the targets differ only later."""
        if self._decimals is not None:
            return f"{value:.{self._decimals}f}"
        spread = math.sqrt(self.tree.impurity[0])
        decimals = max(0, 3 - _magnitude(value)) if abs(value) < 1e16 else 3 - _magnitude(value)
        if 0 < spread < math.inf:
            decimals = max(decimals, 2 - _magnitude(spread))
        return number_text(round(value, decimals))

    def count(self, node: int) -> str:
        """Return a node's training rows, such as ``1 row`` or, with divided rows, ``3.4 rows``."""
        amount = amount_text(float(self.tree.row_count[node]))
        return f"{amount} row" if amount == "1" else f"{amount} rows"

    def confidence(self, node: int) -> str:
        """Return the share of a classifier's node that has the predicted class, such as ``75%``."""
        return percent(float(self.tree.probabilities[node, self.tree.majority[node]]))

    def missing_note(self) -> str:
        """Return one sentence on where missing values go, for the foot of a view."""
        if self.tree.missing == "fractional":
            return "A row with a missing value is shared among the branches by their size."
        larger = "the larger branch (the second on a tie)"
        if self.tree.missing == "surrogate":
            return f"A missing value follows the first usable surrogate, else {larger}."
        if (self.tree.missing_branch[~self.tree.is_leaf] < 0).any():
            return (
                f"Unless marked, a missing value stops at a split by levels, else takes {larger}."
            )
        return f"Unless marked, a missing value takes {larger}."

    def _walk_to(self, node: int) -> None:
        """Move the trail to an inner node, wording the splits on the way.

        A split higher up on the same column decides which levels and gaps can come this far. The
        trail finds it at once, and visiting nodes in order moves the trail little.
        """
        parent, feature, ahead = self.tree.parent, self.tree.feature, []
        while node >= 0 and node not in self._trail:
            ahead.append(node)
            node = parent.item(node)
        while self._trail and next(reversed(self._trail)) != node:
            _, (column, earlier) = self._trail.popitem()
            self._latest[column] = earlier
        for node in reversed(ahead):
            column = feature.item(parent.item(node)) if node else -1
            self._trail[node] = column, self._latest.get(column, 0)
            self._latest[column] = node
            self._word_split(node, self._latest.get(feature.item(node), 0))

    def _word_split(self, node: int, earlier: int) -> None:
        """Word all of a node's branches, given the last branch above it on the same column."""
        split, children = Node(self.tree, node).split, self.tree.children_of(node)
        span = None
        if split.shape is Shape.ORDER:
            span = self._spans.get(earlier, range(len(self.features[split.feature].levels)))
            self._spans.update(zip(children, _halves(span, split.threshold), strict=False))
        above = self._merged[earlier] if earlier else _UNASKED[split.feature in self.gaps]
        has_surrogates = self._has_surrogates(node)
        missing_branch = self.tree.missing_branch.item(node)
        for branch, side in enumerate(self.sides(split, len(children), span)):
            child, share = children[branch], 0.0
            if above.missing_share and missing_branch == BLEND:
                share = self.tree.share.item(child)
            elif above.missing_share:
                share = float(has_surrogates or branch == missing_branch)
            if share or has_surrogates:
                side = side._replace(missing_share=share, by_surrogate=has_surrogates)
            self._branches[child] = side
            self._merged[child] = side.after(above) if earlier else side

    def _has_surrogates(self, node: int) -> bool:
        return bool(self.tree.test_offsets.item(node + 1) - self.tree.test_offsets.item(node) > 1)


def require_model(model: TreeEstimator) -> None:
    """Refuse anything but a fitted model of this library."""
    if isinstance(model, type) or not hasattr(model, "_require_fitted"):
        raise TypeError(
            f"model must be a fitted ctree estimator, not {type(model).__name__}."
            " From a Pipeline pass pipeline[-1], and from a search its best_estimator_."
        )
    model._require_fitted()


def percent(share: float) -> str:
    """Return a whole percentage, which is 0% or 100% only when that is so."""
    if 1e-9 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


@lru_cache(maxsize=1024)  # most nodes of a large tree hold a few whole rows
def amount_text(amount: float) -> str:
    """Return a count or a weight, which divided rows make fractional."""
    return f"{amount:.2g}" if amount < 1 else number_text(round(amount, 2 if amount < 10 else 1))


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _halves(span: range, threshold: float) -> list[range]:
    """Cut a range of ordered levels. An infinite threshold leaves them all on the low side."""
    low_count = max(0, math.floor(min(threshold, span.stop)) + 1 - span.start)
    return [span[:low_count], span[low_count:]]


def _level_groups(test: Test, branch_count: int, span: range) -> Sequence[Sequence[int]]:
    if test.shape is Shape.ORDER:
        return _halves(span, test.threshold)
    groups: list[list[int]] = [[] for _ in range(branch_count)]
    for level, branch in test.branches.items():
        groups[branch].append(level)
    return groups
