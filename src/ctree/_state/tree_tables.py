"""A tree as three tables: its nodes, its splits and its surrogates.

A table is a dict of equally long columns. The tables hold facts about the tree and none of the
offsets by which `Tree` packs them.
"""

from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from ctree._data.schema import Kind, Schema
from ctree._engine.inputs import MissingRule
from ctree._state.reading import demand, demand_each, ragged, record, vector
from ctree._state.tree_checks import check_tree
from ctree.tree import STOP, Integers, Shape, Tree, offsets_of

Columns = dict[str, Any]

_TEST_FIELDS = {"node": int, "column": int, "threshold": float, "levels": [int], "branches": [int]}
TABLES: dict[str, dict[str, Any]] = {
    "nodes": {
        "node": int,
        "parent": int,
        "rows": float,
        "weight": float,
        "impurity": float,
        "value": [float],
    },
    "splits": _TEST_FIELDS | {"missing_branch": int, "missing_weight": float, "improvement": float},
    "surrogates": _TEST_FIELDS
    | {"reversed": bool, "agreement": float, "adjusted_agreement": float},
}
"""Each table's fields, with their types. ``[int]`` is a list of whole numbers."""


def tables_of(tree: Tree) -> dict[str, Any]:
    """Return the tree's missing-value rule and its tables."""
    nodes = np.arange(len(tree))
    inner = nodes[~tree.is_leaf]
    owners = np.repeat(nodes, np.diff(tree.test_offsets))
    splits = tree.test_offsets[inner]
    surrogates = np.delete(np.arange(len(owners)), splits)
    return {
        "missing": tree.missing,
        "nodes": {
            "node": nodes,
            "parent": tree.parent,
            "rows": tree.row_count,
            "weight": tree.weight,
            "impurity": tree.impurity,
            "value": tree.value,
        },
        "splits": {
            "node": inner,
            **_test_columns(tree, splits),
            "missing_branch": tree.missing_branch[inner],
            "missing_weight": tree.missing_weight[inner],
            "improvement": tree.improvement[inner],
        },
        "surrogates": {
            "node": owners[surrogates],
            **_test_columns(tree, surrogates),
            "reversed": tree.test_reversed[surrogates],
            "agreement": tree.test_agreement[surrogates],
            "adjusted_agreement": tree.test_adjusted_agreement[surrogates],
        },
    }


def tree_from(tables: dict[str, Any], schema: Schema, class_count: int) -> Tree:
    """Build the tree that `tables_of` described, or raise ValueError if it is not a sound one."""
    rules = get_args(MissingRule)
    demand(tables["missing"] in rules, f"the tree's missing-value rule must be one of {rules}")
    nodes, splits, surrogates = (_read_table(tables[name], name) for name in TABLES)
    inner = _inner_nodes(nodes, splits, surrogates)
    values, widths = nodes["value"]
    width = class_count or 1
    demand_each(widths == width, nodes["node"], f"must have {width} numbers as its value")

    def per_node(field: str, at_leaf: float) -> NDArray[Any]:
        column = np.full(len(widths), at_leaf, dtype=splits[field].dtype)
        column[inner] = splits[field]
        return column

    tree = Tree(
        missing=tables["missing"],
        parent=nodes["parent"],
        row_count=nodes["rows"],
        weight=nodes["weight"],
        value=values.reshape(-1, width),
        impurity=nodes["impurity"],
        improvement=per_node("improvement", 0.0),
        missing_branch=per_node("missing_branch", STOP),
        missing_weight=per_node("missing_weight", 0.0),
        **_test_arrays(splits, surrogates, schema, len(widths)),
    )
    check_tree(tree, schema, class_count)
    return tree


def _test_columns(tree: Tree, tests: Integers) -> Columns:
    starts, ends = tree.level_offsets[tests], tree.level_offsets[tests + 1]
    listing = np.flatnonzero(ends > starts)
    spans = np.column_stack([listing, starts[listing], ends[listing]]).tolist()

    def per_test(per_level: Integers) -> list[tuple[int, ...]]:
        flat = tuple(per_level.tolist())
        column: list[tuple[int, ...]] = [()] * len(tests)
        for test, start, end in spans:
            column[test] = flat[start:end]
        return column

    return {
        "column": tree.test_feature[tests],
        "threshold": tree.test_threshold[tests],
        "levels": per_test(tree.level_index),
        "branches": per_test(tree.level_branch),
    }


def _read_table(state: object, name: str) -> Columns:
    """Return each field as a vector, or as `ragged` gives it if the field holds lists."""
    table = record(state, f"the table of {name}", TABLES[name])
    columns: Columns = {}
    for field, kind in TABLES[name].items():
        where = f"{field!r} in the {name}"
        if isinstance(kind, list):
            columns[field] = ragged(table[field], kind[0], where)
        else:
            columns[field] = vector(table[field], kind, where)
        demand(len(table[field]) == len(table["node"]), f"{where} has the wrong length")
    return columns


def _inner_nodes(nodes: Columns, splits: Columns, surrogates: Columns) -> Integers:
    """Return the nodes that have children, once the tables are known to agree on them."""
    numbers, parent = np.arange(len(nodes["node"])), nodes["parent"]
    demand(len(numbers), "the tree has no nodes")
    demand_each(nodes["node"] == numbers, numbers, "is absent or out of order")
    demand(parent[0] == -1, "node 0 is the root, so its parent must be -1")
    # Every step to a parent then lowers the number, which rules out cycles.
    comes_first = (parent >= 0) & (parent < numbers)
    demand_each(comes_first[1:], numbers[1:], "must have an earlier node as its parent")

    has_children = np.bincount(parent[1:], minlength=len(numbers)) > 0
    for tests in (splits, surrogates):
        owners = tests["node"]
        demand_each((owners >= 0) & (owners < len(numbers)), owners, "has a test but is absent")
        demand_each(has_children[owners], owners, "has a test but no children")
        demand_each(owners[1:] >= owners[:-1], owners[1:], "has its test out of order")
        demand_each(tests["levels"][1] == tests["branches"][1], owners, "needs a branch per level")
    split_counts = np.bincount(splits["node"], minlength=len(numbers))
    demand_each(split_counts == has_children, numbers, "has children, so it needs one split")
    return numbers[has_children]


def _test_arrays(splits: Columns, surrogates: Columns, schema: Schema, node_count: int) -> Columns:
    """Interleave the two tables of tests, so that each split precedes its surrogates."""
    owners = np.concatenate([splits["node"], surrogates["node"]])
    order: Integers = np.argsort(owners, kind="stable")
    level_counts = np.concatenate([splits["levels"][1], surrogates["levels"][1]])
    level_order = np.argsort(np.repeat(owners, level_counts), kind="stable")

    def per_test(field: str, of_splits: object = None) -> NDArray[Any]:
        first = splits[field] if of_splits is None else np.full(len(splits["node"]), of_splits)
        return np.concatenate([first, surrogates[field]]).take(order)

    def per_level(field: str) -> Integers:
        return np.concatenate([splits[field][0], surrogates[field][0]]).take(level_order)

    feature, threshold = per_test("column"), per_test("threshold")
    exists = (feature >= 0) & (feature < len(schema.features))
    demand_each(exists, owners[order], "tests a column that the model does not have")
    cut_shapes = np.array(
        [Shape.ORDER if each.kind is Kind.ORDERED else Shape.THRESHOLD for each in schema.features],
        dtype=np.intp,
    )
    return {
        "test_offsets": offsets_of(np.bincount(owners, minlength=node_count)),
        "test_feature": feature,
        "test_shape": np.where(np.isnan(threshold), Shape.LEVELS.value, cut_shapes[feature]),
        "test_threshold": threshold,
        "test_reversed": per_test("reversed", False),
        "test_agreement": per_test("agreement", 1.0),
        "test_adjusted_agreement": per_test("adjusted_agreement", 1.0),
        "level_offsets": offsets_of(level_counts[order]),
        "level_index": per_level("levels"),
        "level_branch": per_level("branches"),
    }
