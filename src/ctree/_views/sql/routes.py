"""A tree as expressions over encoded columns: where a row ends, and what it scores."""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from sqlglot import Dialect as SqlglotDialect
from sqlglot import exp

from ctree._views.sql import terms
from ctree._views.sql.dialects import Dialect
from ctree._views.sql.terms import Term, When, case, gathered, is_null, whole
from ctree.tree import BLEND, STOP, Floats, Shape, Test, Tree


class Fork(NamedTuple):
    """An inner node."""

    children: list[int]  # the largest subtree first
    conditions: list[Term]  # for each child: true if the whole row goes there, else false or NULL
    tested: Term
    can_hold: bool  # whether some row takes none of the branches whole


class Routes:
    """Writes one tree's expressions. Each is linear in the tree, and built from the leaves up."""

    def __init__(
        self, tree: Tree, columns: Mapping[int, Term], dialect: Dialect, is_laid_out: bool
    ) -> None:
        self._tree, self._dialect, self._is_laid_out = tree, dialect, is_laid_out
        self._generator = SqlglotDialect.get_or_raise(dialect.name).generator()
        self._columns = {index: self._written(column) for index, column in columns.items()}
        self._sizes = (tree.subtree_end - np.arange(len(tree))).tolist()
        # A large tree repeats its numbers and its cuts, and sqlglot is slow to make and write them.
        self._doubles: dict[str, Term] = {}
        self._cuts: dict[tuple[int, float], list[Term]] = {}
        inner = np.flatnonzero(~tree.is_leaf).tolist()
        self._forks = {node: self._fork(node) for node in reversed(inner)}

    def node(self) -> Term:
        """Return the deepest node that the whole row reaches.

        A node's largest subtree continues its CASE, and only the others open a new one. These
        are at most half the size, so the nesting is logarithmic however deep the tree is.
        """
        unfinished: dict[int, tuple[list[When], int]] = {}  # the WHENs, last first, and the ELSE

        def finish(node: int) -> Term:
            whens, last = unfinished.pop(node, ([], node))
            return case(reversed(whens), whole(last))

        for node, fork in self._forks.items():
            whens, last = unfinished.pop(fork.children[0], ([], fork.children[0]))
            if fork.can_hold:
                whens.append((_is_not_true(fork.conditions[0]), whole(node)))
            others = zip(fork.conditions[1:], map(finish, fork.children[1:]), strict=True)
            whens.extend(reversed(list(others)))
            unfinished[node] = whens, last
        return finish(0)

    def score(self, node: Term, outputs: Floats) -> Term:
        """Return the row's figure, given each node's figure and the term for the row's node."""
        node, figures = self._written(node), outputs.tolist()
        leaves = np.flatnonzero(self._tree.is_leaf).tolist()
        holding = sorted(inner for inner, fork in self._forks.items() if fork.can_hold)
        if self._tree.missing != "fractional" or not holding:
            return self._looked_up(node, sorted(leaves + holding), figures)
        # The blend is right for every row, but it visits every node, so leaves are looked up.
        is_held = _among(node, list(map(whole, holding)))
        return case([(is_held, self._blended(figures))], self._looked_up(node, leaves, figures))

    def _looked_up(self, node: Term, ends: list[int], figures: list[float]) -> Term:
        """Search ranges of node numbers, in logarithmic time."""

        def join(ranges: Sequence[tuple[int, Term]]) -> tuple[int, Term]:
            whens = [(exp.LTE(this=node, expression=whole(end)), term) for end, term in ranges[:-1]]
            return ranges[-1][0], case(whens, ranges[-1][1])

        ranges = [
            (end, self._double(figures[end]))
            for end, following in zip(ends, [*ends[1:], None], strict=True)
            if following is None or figures[following] != figures[end]
        ]
        return gathered(ranges, join)[1]

    def _blended(self, figures: list[float]) -> Term:
        """A node's score is the sum of the part of the row that goes each way times its score."""
        scores = {node: self._double(figure) for node, figure in enumerate(figures) if figure}
        for node, parts in self._parts.items():
            products = [
                exp.Mul(this=scores.pop(end), expression=part)
                for end, part in parts
                if end in scores
            ]
            if products:
                scores[node] = gathered(products, _sum)
        return scores.get(0) or self._double(0.0)

    @cached_property
    def _parts(self) -> dict[int, list[tuple[int, Term]]]:
        """For each inner node, how much of a row goes to each child, and how much stays."""
        one, zero = whole(1), whole(0)
        parts = {}
        for node, fork in self._forks.items():
            gaps, is_gap = self._tree.missing_branch[node], is_null(fork.tested)
            ways = []
            for child, condition in zip(fork.children, fork.conditions, strict=True):
                whens = [(condition, one)]
                if gaps == BLEND:
                    whens.append((is_gap, self._double(float(self._tree.share[child]))))
                ways.append((child, case(whens, zero)))
            if gaps == STOP or self._tree[node].split.shape != Shape.THRESHOLD:
                leaving = [*fork.conditions, *([is_gap] if gaps == BLEND else [])]
                ways.append((node, case([(each, zero) for each in leaving], one)))
            parts[node] = ways
        return parts

    def _fork(self, node: int) -> Fork:
        tests, gaps = self._tree[node].tests, int(self._tree.missing_branch[node])
        children = self._tree.children_of(node)
        tested = self._columns[tests[0].feature]
        if self._tree.missing == "surrogate":
            answers = [self._answers(test, len(children)) for test in tests]
            conditions: list[Term] = [
                exp.Coalesce(this=first, expressions=[*others, exp.Boolean(this=branch == gaps)])
                for branch, (first, *others) in enumerate(zip(*answers, strict=True))
            ]
            can_hold = gaps < 0
        else:
            conditions = self._conditions(tests[0], len(children))
            if gaps >= 0:
                conditions[gaps] = exp.Or(this=conditions[gaps], expression=is_null(tested))
            can_hold = gaps < 0 or tests[0].shape != Shape.THRESHOLD
        order = sorted(range(len(children)), key=lambda branch: -self._sizes[children[branch]])
        return Fork([children[b] for b in order], [conditions[b] for b in order], tested, can_hold)

    def _conditions(self, test: Test, branch_count: int) -> list[Term]:
        """Return, for each branch, what is true of exactly the known values that take it."""
        value = self._columns[test.feature]
        if test.shape == Shape.LEVELS:
            levels: list[list[Term]] = [[] for _ in range(branch_count)]
            for level, branch in test.branches.items():
                levels[branch].append(whole(level))
            return [_among(value, each) for each in levels]
        low, high = self._cut(test.feature, test.threshold)
        if test.shape == Shape.ORDER:  # an unseen level is below zero
            low = exp.And(this=exp.GTE(this=value, expression=whole(0)), expression=low)
        return [high, low] if test.reversed else [low, high]

    def _answers(self, test: Test, branch_count: int) -> list[Term]:
        """Return the same conditions, but NULL for any value that the test does not know."""
        conditions = self._conditions(test, branch_count)
        if test.shape == Shape.THRESHOLD:
            return list(conditions)
        return [
            case((each, exp.Boolean(this=each is wanted)) for each in conditions)
            for wanted in conditions
        ]

    def _cut(self, feature: int, threshold: float) -> list[Term]:
        """Return the conditions for a column's values up to a threshold, and above it."""
        if (feature, threshold) not in self._cuts:
            low = terms.at_most(self._columns[feature], threshold, self._double)
            self._cuts[feature, threshold] = [
                self._written(low),
                self._written(terms.opposite(low)),
            ]
        return self._cuts[feature, threshold]

    def _double(self, number: float) -> Term:
        if (digits := repr(number)) not in self._doubles:
            self._doubles[digits] = self._written(terms.double(number, self._dialect))
        return self._doubles[digits]

    def _written(self, term: Term) -> Term:
        """Return a term as finished text, unless its layout depends on where it stands."""
        return term if self._is_laid_out else exp.Var(this=self._generator.sql(term))


def _among(value: Term, choices: list[Term]) -> Term:
    if len(choices) == 1:
        return exp.EQ(this=value, expression=choices[0])
    return exp.In(this=value, expressions=choices) if choices else exp.false()


def _is_not_true(condition: Term) -> Term:
    return exp.Not(this=exp.Coalesce(this=condition, expressions=[exp.false()]))


def _sum(products: Sequence[Term]) -> Term:
    return exp.Paren(this=reduce(lambda a, b: exp.Add(this=a, expression=b), products))
