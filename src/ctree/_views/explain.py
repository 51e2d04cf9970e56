"""The steps that one row takes through a tree."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal, NamedTuple

import numpy as np

from ctree._data import read_row
from ctree._data.encoding import locate
from ctree._engine.inputs import UNSEEN
from ctree._estimator import TreeEstimator
from ctree._table import Table, level_text, one_line
from ctree._views.conditions import Wording, amount_text, percent
from ctree._views.names import Names
from ctree._views.values import value_text
from ctree.tree import BLEND, STOP, most_probable

Route = Literal["value", "missing", "blended", "surrogate", "unseen"]


class Step(NamedTuple):
    """One move of a row, or of a part of it. At a stop, ``node`` equals ``parent``."""

    parent: int
    node: int
    feature: str
    value: Any  # the row's own; None if it is missing
    condition: str | None  # None at a stop
    route: Route
    share: float  # the part of the row that takes this step
    estimate: float  # at the node: the probability of the final class, or the mean
    change: float  # from the parent's estimate
    text: str


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a model gave one row its prediction, as ``explain`` returns it.

    Attributes
    ----------
    prediction
        What ``predict`` gives.
    probability : float or None
        That of the predicted class; None for regression.
    node : int
        What ``apply`` gives.
    steps : Table
        The row's moves, depth first.
    headline : str
        The prediction in words, which is the first line printed.

    Examples
    --------
    >>> import ctree
    >>> model = ctree.ID3Classifier().fit({"sky": ["sun", "sun", "rain"]}, ["walk", "walk", "bus"])
    >>> [step.text for step in ctree.explain(model, {"sky": None}).steps]
    ['sky is missing, so 33% goes to sky = rain', 'sky is missing, so 67% goes to sky = sun']
    """

    prediction: Any
    probability: float | None
    node: int
    steps: Table[Step]
    headline: str = field(compare=False)
    _lines: Table[tuple[int, str, str, str, str]] = field(compare=False)

    def __repr__(self) -> str:
        return f"{self.headline}\n\n{self._lines}"

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self.headline)}</b></p>\n{self._lines._repr_html_()}"


def explain(
    model: TreeEstimator, row: Any, *, feature_names: Names = None, class_names: Names = None
) -> Explanation:
    """Return the steps that one row takes, and how each moves the prediction.

    Parameters
    ----------
    model : estimator
        A fitted model.
    row : dict, series, sequence of values or table of one row
    feature_names, class_names : list or mapping, optional
        A name for each column or class in the model's order, or a mapping that renames some.

    Returns
    -------
    Explanation
        It prints as a short account. ``prediction`` and ``node`` are what ``predict`` and
        ``apply`` give, ``probability`` is that of a predicted class, and ``steps`` is a table.
        The root's estimate, plus each step's ``share`` times its ``change``, is the final one.

    Examples
    --------
    >>> import ctree
    >>> model = ctree.CARTClassifier().fit({"age": [20, 25, 40]}, ["no", "no", "yes"])
    >>> explanation = ctree.explain(model, {"age": 36})
    >>> explanation.prediction, explanation.steps[0].text
    ('yes', 'age is 36, so age > 32.5')
    """
    wording = Wording(model, feature_names, class_names)
    walk = _Walk(model, wording, row)
    steps = Table(walk.steps(), Step._fields)
    if wording.classes:
        prediction, probability = wording.classes[walk.answer], walk.final
        name = wording.class_names[walk.answer]
        headline, heading = f"{name}, with probability {percent(probability)}", f"P({name})"
    else:
        prediction, probability = walk.final, None
        headline, heading = wording.target(prediction), "mean"
    lines = Table(_lines(walk, steps), ("node", "step", "rows", one_line(heading), "change"))
    headline = one_line(f"Prediction: {headline}")
    return Explanation(prediction, probability, walk.end, steps, headline, lines)


class _Walk:
    """Follows one row. The router makes every decision; this only tells them."""

    def __init__(self, model: TreeEstimator, wording: Wording, row: Any) -> None:
        self.wording, self._tree = wording, wording.tree
        self._schema, self._router = model.schema_, model._router
        self._raw = read_row(row)
        self._table = model._encode(self._raw)
        self.end = int(self._router.apply(self._table)[0][0])
        outputs = model._require_fitted().outputs
        blended = self._router.blend(self._table, np.zeros(1, np.intp), outputs)
        self.answer = int(most_probable(blended)[0]) if wording.classes else 0
        self.final = float(blended[0, self.answer])
        self.estimates = outputs[:, self.answer]

    def steps(self) -> Iterator[Step]:
        """Yield the steps depth first, so that each part of a divided row is told to its end."""
        pending = self._steps_from(0, 1.0)[::-1]
        while pending:
            step = pending.pop()
            yield step
            if step.node != step.parent:
                pending += self._steps_from(step.node, step.share)[::-1]

    def _steps_from(self, node: int, share: float) -> list[Step]:
        tree = self._tree
        if tree.is_leaf[node]:
            return []
        branch, test = self._router.step(self._table, 0, node)
        value, fact = self._read(int(tree.feature[node]))
        route: Route = "missing" if value is None else "unseen"
        if value is not None and (test != 0 or branch == STOP):
            fact += ", never seen here in training"

        def step(child: int, route: Route, text: str, part: float = 1.0) -> Step:
            condition = None if child == node else str(self.wording.condition(child))
            estimate = float(self.estimates[child])
            figures = share * part, estimate, estimate - float(self.estimates[node])
            name = self.wording.column(node)
            return Step(node, child, name, value, condition, route, *figures, text)

        if branch == STOP:
            return [step(node, route, f"{fact}, so this node answers")]
        children = tree.children[tree.child_offsets[node] : tree.child_offsets[node + 1]]
        if branch == BLEND:
            return [
                step(child, "blended", f"{fact}, so {percent(part)} {self._takes(child)}", part)
                for child, part in zip(
                    children.tolist(), tree.share[children].tolist(), strict=True
                )
            ]
        child = int(children[branch])
        if test == 0:
            asked = self.wording.condition(child).without_missing()
            return [step(child, "value", fact if len(asked.levels) == 1 else f"{fact}, so {asked}")]
        if test > 0:
            _, other = self._read(tree[node].tests[test].feature)
            text = f"{fact}, but its surrogate {other}, so it {self._takes(child)}"
            return [step(child, "surrogate", text)]
        return [step(child, route, f"{fact}{self._fallback(child, route)}")]

    def _takes(self, child: int) -> str:
        return f"goes to {self.wording.condition(child).without_missing()}"

    def _fallback(self, child: int, route: Route) -> str:
        """Say why a row that no test could place takes this branch."""
        if self.wording.condition(child).only_missing and route == "missing":
            return ", which has its own branch"
        tree = self._tree
        learned = tree.missing == "learn" and tree.missing_weight[tree.parent[child]] > 0
        reason = "as gaps did in training" if learned else "the larger branch"
        return f", so it {self._takes(child)}, {reason}"

    def _read(self, index: int) -> tuple[Any, str]:
        """Return the row's value in a column, and a clause that states it."""
        feature, name = self.wording.features[index], self.wording.feature_names[index]
        number = np.asarray(self._table.column(index))[0]
        if math.isnan(number):
            return None, f"{name} is missing"
        if not feature.levels:
            given = float(str(number))  # so a float32 loses the digits that it never had
            return feature.decode(given), f"{name} is {value_text(feature, given)}"
        if number != UNSEEN:
            level: Any = feature.decode(number)
        else:
            level = self._raw.column(locate(self._schema, self._raw)[index], feature.name).cell(0)
        return level, f"{name} is {level_text(level)}"


def _lines(walk: _Walk, steps: Table[Step]) -> Iterator[tuple[int, str, str, str, str]]:
    """Yield the printed account. What follows a division of the row is indented under it."""
    wording = walk.wording
    figure = percent if wording.classes else wording.target
    rows = wording.tree.row_count
    yield 0, "start", amount_text(float(rows[0])), figure(float(walk.estimates[0])), ""
    indents = {0: 0}
    for step in steps:
        indents[step.node] = indents[step.parent] + (step.route == "blended")
        change = _change(wording, float(walk.estimates[step.parent]), step.estimate)
        text = "| " * indents[step.parent] + step.text
        count = amount_text(float(rows[step.node]))
        yield step.node, text, count, figure(step.estimate), change


def _change(wording: Wording, before: float, after: float) -> str:
    """Return the difference of two estimates as they are printed, so that the column adds up."""
    if wording.classes:
        return f"{round(100 * after) - round(100 * before):+}"
    difference = float(wording.target(after)) - float(wording.target(before))
    return f"{'-' if difference < 0 else '+'}{wording.target(abs(difference))}"
