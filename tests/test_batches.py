"""A batch of rows gets the answers that its rows get one by one, whichever loop takes it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ctree
from ctree._engine.inputs import UNSEEN, EncodedTable
from ctree._engine.predict import Router
from models import assert_same_tree

FLOAT32 = np.finfo(np.float32)
EDGES = [0.0, 5e-324, 1e-50, float(FLOAT32.smallest_subnormal), 1e-40, float(FLOAT32.tiny), 0.1]
EDGES += [1.0, 1 + 2**-24, 2**24 + 1.0, float(FLOAT32.max), 3.4028235e38, 1e300, np.inf]
EDGES += [-edge for edge in EDGES]
MODELS = {
    "learn": ctree.CARTClassifier,
    "surrogate": lambda: ctree.CARTClassifier(missing="surrogate"),
    "fractional": ctree.C45Classifier,
}


def stump(**fields):
    return replace(ctree.CARTClassifier().fit([[0], [1]], [0, 1]).tree_, **fields)


def assert_routed_as_alone(router, rows):
    alone = [router.apply(EncodedTable(rows[row : row + 1], 1)) for row in range(len(rows))]
    nodes, divided = router.apply(EncodedTable(rows, len(rows)))
    assert nodes.tolist() == [node[0] for node, _ in alone]
    assert divided.tolist() == [row for row, (_, parts) in enumerate(alone) if len(parts)]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_cells_at_the_edges_of_their_type_are_compared_exactly(dtype):
    with np.errstate(over="ignore"):
        cells = np.array(EDGES).astype(dtype)
        cells = np.r_[
            cells, np.nextafter(cells, dtype(np.inf)), np.nextafter(cells, dtype(-np.inf))
        ]
    for threshold in EDGES:
        router = Router(stump(test_threshold=np.array([threshold])))
        # Both infinities together look like a gap, and so take another loop than the finite cells.
        for some in cells, cells[np.abs(cells) < 1e30]:
            nodes, _ = router.apply(EncodedTable(some[:, None], len(some)))
            assert nodes.tolist() == [1 + (cell > threshold) for cell in some.tolist()], threshold


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", MODELS)
def test_numbers_through_a_deep_tree(name, dtype, order):
    random = np.random.default_rng(0)
    X = random.normal(size=(1537, 30)) + random.normal(size=(1537, 1))
    tree = MODELS[name]().fit(X, random.integers(3, size=len(X))).tree_
    assert tree.max_depth > 15
    # Blocks with no gap, with one late in them, and with many.
    X[700, :], X[1200:][random.random((337, 30)) < 0.1] = -np.nan, np.nan
    assert_routed_as_alone(Router(tree), np.array(X, dtype, order=order))


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_integers_at_the_edges_of_their_type(dtype):
    limits = np.iinfo(dtype)
    cells = [limits.min, -1, 0, 1, 2**24 + 1, min(2**53 + 1, limits.max), limits.max]
    for threshold in [*EDGES, 2.0**31 - 1.5, 2.0**53, 2.0**63]:
        router = Router(stump(test_threshold=np.array([threshold])))
        assert_routed_as_alone(router, np.array(cells * 6, dtype)[:, None])


@pytest.mark.parametrize("row_count", [384, 408, 409, 793])
@pytest.mark.parametrize("max_depth", [1, 3, 8])
def test_reading_ahead_stays_within_long_rows(max_depth, row_count):
    """A read past the end shows under the sanitizer."""
    X = np.random.default_rng(0).normal(size=(row_count, 20))
    tree = ctree.CARTRegressor(max_depth=max_depth).fit(X, X[:, -1]).tree_
    assert_routed_as_alone(Router(tree), X)


def test_one_router_takes_one_layout_after_another():
    X = np.random.default_rng(0).normal(size=(400, 4))
    router = Router(ctree.CARTRegressor().fit(X, X.sum(axis=1)).tree_)
    expected, _ = router.apply(EncodedTable(X, len(X)))
    for count in (32, 37, 383, 384, 385):
        for rows in (np.asfortranarray(X[:count]), X[:count]):
            assert router.apply(EncodedTable(rows, count))[0].tolist() == expected[:count].tolist()


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("level_count", [5, 400])
@pytest.mark.parametrize("name", MODELS)
def test_levels_and_cells_that_are_no_level(name, level_count, ordered):
    random = np.random.default_rng(0)
    codes = random.integers(level_count, size=(2, 2000))
    levels = range(level_count)
    X = pd.DataFrame({n: pd.Categorical.from_codes(codes[n], levels, ordered) for n in (0, 1)})
    tree = MODELS[name]().fit(X, codes[0] % 3 + (codes[1] > 2)).tree_
    strange = [UNSEEN, np.nan, 0.5, level_count, level_count + 1, 2**31, 2**32, np.inf, -np.inf]
    rows = np.where(random.random((600, 2)) < 0.2, random.choice(strange, (600, 2)), codes.T[:600])
    assert_routed_as_alone(Router(tree), rows)


@pytest.mark.parametrize("with_text", [False, True])
@pytest.mark.parametrize("name", [*MODELS, "id3"])
def test_booleans_are_routed_as_their_levels_are(name, with_text):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((900, 6)) < 0.4).add_prefix("flag")
    X["other"] = random.choice(list("abc"), len(X)) if with_text else random.random(len(X))
    model = MODELS.get(name, ctree.ID3Classifier)().fit(X, X.flag0 ^ (random.random(len(X)) < 0.3))
    alone = [model.apply(row)[0] for row in X.to_dict("records")]
    assert model.apply(X).tolist() == model.apply(X.astype(object)).tolist() == alone


@pytest.mark.parametrize("order", "CF")
def test_any_byte_but_zero_is_true(order):
    X = np.random.default_rng(0).random((500, 5)) < 0.5
    y = X[:, 0] ^ X[:, 3]
    mask = np.array(X * 255, np.uint8, order=order).view(bool)
    model = ctree.CARTClassifier().fit(mask, y)
    assert_same_tree(model, ctree.CARTClassifier().fit(X, y))
    assert model.predict(mask).tolist() == y.tolist()
    assert model.predict(mask[:9]).tolist() == y[:9].tolist()


def test_booleans_at_a_split_that_lists_other_levels():
    X = pd.DataFrame({"level": pd.Categorical([0, 1, 2] * 20)})
    router = Router(ctree.CARTClassifier().fit(X, X.level == 2).tree_)
    assert_routed_as_alone(router, np.tile([False, True], 20)[:, None])


def test_a_reversed_split():
    router = Router(stump(test_reversed=np.array([True])))
    assert_routed_as_alone(router, np.tile([0, 0.5, 1, np.nan], 10)[:, None])


@pytest.mark.parametrize("dtype", [bool, "i2", "i4", "f8", "U3", "S5", object])
def test_labels_of_any_size_are_copied(dtype):
    X = np.random.default_rng(0).normal(size=(500, 2))
    y = (X[:, 0] > X[:, 1]).astype(int).astype(str if dtype is object else int).astype(dtype)
    model = ctree.CARTClassifier().fit(X, y)
    predictions = model.predict(X)
    assert predictions.dtype == model.classes_.dtype
    assert predictions.tolist() == y.tolist()
    assert model.predict_proba(X).tolist() == (y[:, None] == model.classes_).tolist()


def test_answers_must_be_one_for_each_node():
    with pytest.raises(ValueError, match="one answer for each node"):
        Router(stump()).answer(EncodedTable(np.zeros((40, 1)), 40), np.zeros(2))
