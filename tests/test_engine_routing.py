"""Rows end at the same nodes in any layout, in lockstep or alone, on any number of threads."""

import numpy as np
import pytest

from ctree._engine.growing import grow
from ctree._engine.inputs import UNSEEN, EncodedTable, Training
from ctree._engine.predict import Router
from ctree.tree import BLEND, STOP
from engine_support import GINI, RECIPES, draw_training, encoded
from random_tables import new_rows

LAYOUTS = {
    "by rows": np.ascontiguousarray,
    "by columns": np.asfortranarray,
    "with spaces": lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "backwards": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "one row repeated": lambda X: np.broadcast_to(X[0], X.shape),
    "vectors": lambda X: list(X.T.copy()),
    "vectors of two strides": lambda X: [*X.T[:2], *X.T[2:].copy()],
    "vectors of two types": lambda X: [*X.T[:2], *X.T[2:].astype(float)],
}


def walk(router, tree, table, row):
    """Return where a row rests and whether it divides there, asking at one node after another."""
    node = 0
    while (branch := router.step(table, row, node)[0]) >= 0:
        node = tree.children[tree.child_offsets[node] + branch]
    return node, branch == BLEND


@pytest.mark.parametrize(("max_depth", "row_count"), [(3, 401), (None, 101), (None, 1301)])
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64", "uint8"])
@pytest.mark.parametrize("name", RECIPES)
def test_rows_in_lockstep_end_where_each_does_alone(name, dtype, max_depth, row_count):
    random = np.random.default_rng(list(RECIPES).index(name))
    recipe = RECIPES[name]._replace(max_depth=max_depth)
    table, training = draw_training(random, recipe, 600)
    tree = grow(training, recipe)
    router = Router(tree)
    # Whole blocks and a last lane that is not full. With fewer rows than nodes, a table in column
    # order is copied, and with more it is read in place.
    rows = new_rows(random, table, row_count)
    strange = random.random(rows.shape) < 0.05
    rows[strange] = random.choice([UNSEEN, 1000, np.inf, -np.inf], strange.sum())
    for feature, threshold in zip(tree.test_feature, tree.test_threshold, strict=True):
        rows[random.integers(len(rows)), feature] = threshold
    if "int" in dtype:
        rows = np.nan_to_num(rows, posinf=1e9, neginf=-1e9)
    rows = (rows.clip(0, 255) if dtype == "uint8" else rows).astype(dtype)
    alone = np.array([walk(router, tree, encoded(rows), row) for row in range(len(rows))])
    for layout, arrange in LAYOUTS.items():
        expected = alone[[0] * len(rows)] if layout == "one row repeated" else alone
        nodes, divided = router.apply(EncodedTable(arrange(rows), len(rows)))
        assert nodes.tolist() == expected[:, 0].tolist(), layout
        assert divided.tolist() == np.flatnonzero(expected[:, 1]).tolist(), layout


def test_levels_too_sparse_for_a_table_are_routed():
    levels = np.array([[3], [70_000], [999]], np.int32)
    training = Training(encoded(levels), [70_001], [False], np.arange(3, dtype=np.int32), 3)
    router = Router(grow(training, RECIPES["id3-learn"]))
    rows = np.tile([3, 999, 70_000, 4, UNSEEN], 10)[:, None]
    assert router.apply(encoded(rows))[0].tolist() == [1, 2, 3, 0, 0] * 10
    assert router.step(encoded(rows), 3, 0) == (STOP, 0)


def test_a_float32_cell_is_compared_with_the_float64_threshold():
    cell = np.float32(0.1)  # which both training values round to
    values = np.array([[float(cell) - 2e-12], [float(cell) - 1e-12]])
    training = Training(encoded(values), [0], [False], np.arange(2, dtype=np.int32), 2)
    nodes, _ = Router(grow(training, GINI)).apply(encoded(np.full((40, 1), cell)))
    assert nodes.tolist() == [2] * 40


def test_threads_route_as_one_does():
    random, recipe = np.random.default_rng(0), RECIPES["c45"]
    table, training = draw_training(random, recipe, 600)
    router, rows = Router(grow(training, recipe)), encoded(new_rows(random, table, 60_001))
    np.testing.assert_equal(router.apply(rows, threads=3), router.apply(rows))
