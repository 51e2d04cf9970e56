"""A tree as a matplotlib figure."""

from __future__ import annotations  # or inspect.signature would need matplotlib loaded

from typing import TYPE_CHECKING, Any

from ctree import _parameters as check
from ctree._estimator import TreeEstimator
from ctree._views.drawing.options import MAX_LEAVES, Options
from ctree._views.names import Names

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Text


def plot_tree(
    decision_tree: TreeEstimator,
    *,
    highlight: Any = None,
    max_leaves: int | None = MAX_LEAVES,
    max_depth: int | None = None,
    feature_names: Names = None,
    class_names: Names = None,
    label: str = "all",
    filled: bool = True,
    impurity: bool = False,
    node_ids: bool = True,
    proportion: bool = False,
    rounded: bool = True,
    precision: int | None = None,
    ax: Axes | None = None,
    fontsize: float | None = None,
) -> list[Text]:
    """Draw the picture of ``export_svg`` with matplotlib, to show or to save as PNG or PDF.

    Chinese is set in an installed font that has it. If there is none, a warning says what to
    install.

    Parameters
    ----------
    decision_tree : estimator
        A fitted model.
    highlight, max_leaves, max_depth, feature_names, class_names : optional
        As in ``export_svg``.
    impurity, node_ids, proportion, precision : optional
        As in ``export_svg``.
    label : {"all", "root", "none"}, default="all"
        The nodes whose figures are named, as in ``12 rows``.
    filled : bool, default=True
        Colour each leaf by what it predicts.
    rounded : bool, default=True
        Round the corners of the nodes.
    ax : matplotlib Axes, optional
        Axes to clear and fit the picture to. By default these are the current axes, if a figure
        is open and they are empty, or else a new figure as large as the picture needs.
    fontsize : float, optional
        The size of the conditions in points; all else scales with them. In existing axes this is
        an upper limit, so that nothing overlaps.

    Returns
    -------
    list of matplotlib Text
        Every line of text in the picture.

    Examples
    --------
    >>> import ctree
    >>> from matplotlib.figure import Figure
    >>> model = ctree.CARTClassifier().fit({"age": [20, 45]}, ["no", "yes"])
    >>> texts = ctree.plot_tree(model, ax=Figure().subplots())
    >>> texts[0].get_text()
    'age'
    """
    from ctree._views.drawing.cards import CONDITION
    from ctree._views.drawing.scene import compose

    try:
        from ctree._views.drawing.figure import paint
    except ModuleNotFoundError as error:
        error.add_note("plot_tree needs `pip install matplotlib`; export_svg needs nothing.")
        raise

    scale = None if fontsize is None else check.number("fontsize", fontsize, 1) / CONDITION.size
    options = Options(
        highlight=highlight,
        max_leaves=max_leaves,
        max_depth=max_depth,
        feature_names=feature_names,
        class_names=class_names,
        label=label,
        filled=filled,
        impurity=impurity,
        node_ids=node_ids,
        proportion=proportion,
        rounded=rounded,
        precision=precision,
    )
    return paint(compose(decision_tree, options), ax, scale)
