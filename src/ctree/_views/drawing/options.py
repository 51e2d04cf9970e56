"""What a caller may ask of a picture. ``plot_tree`` and ``export_svg`` explain each option."""

from typing import Any, NamedTuple

from ctree import _parameters as check
from ctree._views.names import Names

MAX_LEAVES = 32
"""Unless told otherwise, a picture folds a tree to this many ends."""


class Options(NamedTuple):
    """The arguments that shape a picture, under scikit-learn's names where it has them."""

    highlight: Any = None
    max_leaves: int | None = MAX_LEAVES
    max_depth: int | None = None
    feature_names: Names = None
    class_names: Names = None
    impurity: bool = False
    node_ids: bool = True
    proportion: bool = False
    precision: int | None = None
    label: str = "all"
    filled: bool = True
    rounded: bool = True

    def validate(self) -> None:
        """Refuse a bad value. The names and the row are checked where they are read."""
        check.limit("max_leaves", self.max_leaves, 2)
        check.limit("max_depth", self.max_depth, 0)
        check.limit("precision", self.precision, 0)
        check.choice("label", self.label, ("all", "root", "none"))
