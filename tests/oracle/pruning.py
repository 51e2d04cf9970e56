"""C4.5 after growth: thresholds at training values, collapsing, pruning and subtree raising."""

import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from oracle.candidates import distinct
from oracle.model import EPSILON, Node


def finish_c45(root, confidence, subtree_raising):
    """Change a grown tree in place, and return it."""
    for node in root.walk():
        if node.children and node.tests[0].branches is None:
            _move_threshold(node, root.rows.X)
    _collapse(root)
    if confidence is not None:
        _prune(root, confidence, subtree_raising)
    return root


def added_errors(weight, errors, confidence):
    """Return how far the upper confidence limit of a leaf's errors lies above those seen."""
    if errors < 1:
        with_none = weight * (1 - confidence ** (1 / weight))
        return with_none + errors * (added_errors(weight, 1, confidence) - with_none)
    if errors + 0.5 >= weight:
        return max(weight - errors, 0)
    z = NormalDist().inv_cdf(1 - confidence)
    rate = (errors + 0.5) / weight
    spread = z * math.sqrt(rate * (1 - rate) / weight + z**2 / (4 * weight**2))
    return weight * (rate + z**2 / (2 * weight) + spread) / (1 + z**2 / weight) - errors


def _move_threshold(node, X):
    """Take the largest training value that is not above the midpoint, or only by rounding."""
    test = node.tests[0]
    here, everywhere = node.rows.X[:, test.feature], X[:, test.feature]
    low, high = here[here <= test.threshold].max(), here[here > test.threshold].min()
    limit = test.threshold + 4 * math.ulp(max(abs(low), abs(high)))
    test.threshold = everywhere[(everywhere <= limit) & (everywhere < high)].max()


def _errors(node):
    return node.rows.total - node.rows.value.max()


def _leaves(node):
    return [each for each in node.walk() if not each.children]


def _charge(leaves, confidence):
    return sum(
        _errors(leaf) + added_errors(leaf.rows.total, _errors(leaf), confidence) for leaf in leaves
    )


def _collapse(node):
    if sum(map(_errors, _leaves(node))) >= _errors(node) - 0.001:
        node.make_leaf()
    for child in node.children:
        _collapse(child)


def _prune(node, confidence, subtree_raising):
    if not node.children:
        return
    for child in node.children:
        _prune(child, confidence, subtree_raising)
    heaviest = max(child.rows.total for child in node.children)
    largest = [child for child in node.children if child.rows.total >= heaviest - EPSILON][-1]
    raised = _fed_with(largest, node.rows)

    as_leaf = _charge([node], confidence)
    as_it_is = _charge(_leaves(node), confidence)
    as_raised = _charge(_leaves(raised), confidence) if subtree_raising else math.inf
    if as_leaf <= min(as_it_is, as_raised) + 0.1 + EPSILON:
        node.make_leaf()
    elif as_raised <= as_it_is + 0.1 + EPSILON:
        node.tests, node.children = raised.tests, raised.children
        node.improvement = raised.improvement
        _prune(node, confidence, subtree_raising)


def _fed_with(node, rows):
    """Return a copy of a subtree that holds other rows; a level without a branch gains a leaf."""
    fed = replace(node, rows=rows)
    if not node.children:
        return fed
    test, children = node.tests[0], node.children
    if test.branches is not None:
        child_of = {level: children[branch] for level, branch in test.branches.items()}
        levels = distinct(rows.X[:, test.feature]).astype(int).tolist()
        children = [child_of.get(level, Node(rows, node.missing)) for level in levels]
        fed.tests = [replace(test, branches={level: b for b, level in enumerate(levels)})]
    fed.children = list(map(_fed_with, children, fed.divide(smallest_share=EPSILON), strict=True))
    branch = fed.route(rows.X)
    members = branch == np.arange(len(children))[:, None]
    fed.improvement = rows.cost("entropy", branch >= 0) - rows.cost("entropy", members).sum()
    return fed
