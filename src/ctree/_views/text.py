"""A tree as indented text."""

from collections.abc import Iterator

from ctree import _parameters as check
from ctree._estimator import TreeEstimator
from ctree._table import one_line
from ctree._views.conditions import Wording, amount_text
from ctree._views.names import Names
from ctree.tree import Tree


def export_text(
    decision_tree: TreeEstimator,
    *,
    feature_names: Names = None,
    class_names: Names = None,
    max_depth: int | None = 10,
    spacing: int = 3,
    decimals: int | None = None,
    show_weights: bool = False,
    show_missing: bool = False,
) -> str:
    """Return a fitted tree as text, with a line for each branch and each leaf.

    Parameters
    ----------
    decision_tree : estimator
        A fitted model.
    feature_names, class_names : list or mapping, optional
        A name for each column or class in the model's order, or a mapping that renames some.
    max_depth : int or None, default=10
        The depth of the deepest splits shown, where the root's is 0. None shows all.
    spacing : int, default=3
        The width of one step of indentation.
    decimals : int, optional
        Round thresholds and means. By default a threshold is as short as it can be while true.
    show_weights : bool, default=False
        Show each leaf's weight per class.
    show_missing : bool, default=False
        Say at every split where missing values go, and not only on columns that had gaps.

    Returns
    -------
    str

    Examples
    --------
    >>> import ctree
    >>> X = {"age": [20, 25, 40, 50, None]}
    >>> model = ctree.CARTClassifier().fit(X, ["no", "no", "yes", "yes", "yes"])
    >>> print(ctree.export_text(model), end="")
    |--- age <= 32.5
    |   |--- class: no  (node 1: 100% of 2 rows)
    |--- age > 32.5 or missing
    |   |--- class: yes  (node 2: 100% of 3 rows)
    Unless marked, a missing value takes the larger branch (the second on a tie).
    """
    if not (check.is_whole(spacing) and spacing >= 1):
        raise check.refusal("spacing", spacing, "an integer of at least 1")
    max_depth = check.limit("max_depth", max_depth, 0)
    wording = Wording(decision_tree, feature_names, class_names, decimals)
    if show_missing:
        wording.gaps.update(wording.tree.used_features)
    lines = list(_lines(wording, max_depth, spacing, show_weights))
    if len(wording.tree) > 1:
        lines.append(wording.missing_note())
    if max_depth is not None and wording.tree.max_depth > max_depth + 1:
        lines.append("Pass max_depth=None to show the truncated branches.")
    return "\n".join([*lines, ""])


def nodes_to_depth(tree: Tree, deepest_split: int | None) -> Iterator[tuple[int, bool]]:
    """Yield the nodes that a view shows, depth first, each with whether its branches follow."""
    node = 0
    while node < len(tree):
        too_deep = deepest_split is not None and tree.depth.item(node) > deepest_split
        is_open = not (too_deep or tree.is_leaf.item(node))
        yield node, is_open
        node = node + 1 if is_open else tree.subtree_end.item(node)


def _lines(
    wording: Wording, max_depth: int | None, spacing: int, show_weights: bool
) -> Iterator[str]:
    step, twig = "|" + " " * spacing, "|" + "-" * spacing
    for node, is_open in nodes_to_depth(wording.tree, max_depth):
        depth = int(wording.tree.depth[node])
        if node:
            yield f"{step * (depth - 1)}{twig} {one_line(str(wording.condition(node)))}"
        if not is_open:
            yield f"{step * depth}{twig} {one_line(_ending(wording, node, show_weights))}"
        elif surrogates := wording.surrogates(node):
            listed = f"{wording.surrogates_heading(node)} {'; '.join(map(str, surrogates))}"
            yield f"{step * (depth + 1)} ({one_line(listed)})"


def _ending(wording: Wording, node: int, show_weights: bool) -> str:
    """Word a leaf, or a node whose subtree is not shown."""
    tree = wording.tree
    kind, count = "value", wording.count(node)
    if wording.classes:
        kind, count = "class", f"{wording.confidence(node)} of {count}"
    text = f"{kind}: {wording.prediction(node)}  (node {node}: {count})"
    if show_weights and wording.classes:
        text = f"weights: [{', '.join(map(amount_text, tree.value[node].tolist()))}] {text}"
    if tree.is_leaf[node]:
        return text
    height = tree.depth[node : tree.subtree_end[node]].max() - tree.depth[node] + 1
    return f"truncated branch of depth {height}, {text}"
