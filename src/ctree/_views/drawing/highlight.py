"""What a picture says about one row's way through the tree, which ``explain`` traces."""

from typing import Any

from ctree._estimator import TreeEstimator
from ctree._table import level_text
from ctree._views.conditions import Wording, percent
from ctree._views.drawing.folding import Spot
from ctree._views.explain import Step, explain
from ctree._views.values import number_text


class Highlight:
    """``shares`` holds how much of the row reaches each node. It is empty if there is no row."""

    def __init__(self, model: TreeEstimator, wording: Wording, row: Any) -> None:
        self.shares: dict[int, float] = {}
        self.note = ""
        self._leaving: dict[int, Step] = {}
        if row is None:
            return
        class_names = dict(zip(wording.classes, wording.class_names, strict=True))
        explanation = explain(model, row, class_names=class_names)
        self.note = f"Dark lines follow the highlighted row. {explanation.headline}."
        self.shares[0] = 1.0
        for step in explanation.steps:
            self.shares[step.node] = step.share
            self._leaving[step.parent] = step
            if step.route not in ("value", "unseen"):
                wording.gaps.add(int(wording.tree.feature[step.parent]))

    def share(self, spot: Spot) -> float:
        """Return how much of the row reaches a spot."""
        return sum(self.shares.get(node, 0.0) for node in spot.nodes)

    def remark(self, spot: Spot) -> str:
        """Return the row's value at a split that it reaches, or how much of it comes to an end."""
        share = self.share(spot)
        if not spot.children:
            return f"{percent(share)} of this row" if share < 1 else "this row"
        step = self._leaving[spot.nodes[0]]
        write = number_text if isinstance(step.value, float) else level_text
        value = "missing" if step.value is None else write(step.value)
        aside = ", unseen" if step.route != "value" and step.value is not None else ""
        return f"this row: {value}{aside}"
