"""A fit on partitions gives the tree that the same rows give in memory."""

import logging

import numpy as np
import pandas as pd
import pytest

import ctree
from ctree._distributed.fitting import lower_thresholds
from ctree._engine.growing import grow
from ctree._engine.inputs import EncodedTable, Recipe, Training
from dask_support import assert_same_fit, gathering, in_this_process, spread
from mixed_tables import mixed_table
from models import assert_same_tree, each_cart, each_classifier, each_estimator, table_for


@pytest.fixture(autouse=True)
def _without_a_cluster():
    with in_this_process():
        yield


def exact(kind, **parameters):
    return {"subtree_raising": False, **parameters} if kind is ctree.C45Classifier else parameters


def test_thresholds_are_lowered_in_a_block_that_arrived_unaligned():
    column = np.array([[1.0], [2.0], [6.0], [7.0]])
    labels = np.array([0, 0, 1, 1], np.int32)
    block = Training(EncodedTable(column, 4), [0], [False], labels, 2)
    tree = grow(block, Recipe("entropy", True, "fractional"))
    moved = np.frombuffer(b"\0" + column.tobytes(), offset=1).reshape(4, 1)
    assert lower_thresholds(block._replace(table=EncodedTable(moved, 4)), tree).tolist() == [2]


@each_estimator
@pytest.mark.parametrize("gather_rows", [0, 40, 1000])
def test_the_gathering_size_changes_nothing(kind, gather_rows):
    X, y = table_for(kind, seed=3, row_count=150)
    model = assert_same_fit(kind, X, y, gather_rows=gather_rows, **exact(kind))
    assert model.get_depth() > 3


@each_estimator
def test_every_kind_of_column_over_many_partitions(kind):
    X, signal = mixed_table(0, 400)
    y = signal if kind is ctree.CARTRegressor else np.where(signal > 1, "是", "否")
    assert_same_fit(kind, X, y, gather_rows=100, cuts=np.arange(1, 11) / 11, **exact(kind))


@each_estimator
@pytest.mark.parametrize("scale", [1, 0.037])
def test_weights(kind, scale):
    X, y = table_for(kind, seed=1)
    weights = np.random.default_rng(0).integers(0, 4, len(X)) * scale
    weights[:20] = 0  # a whole partition
    assert_same_fit(kind, X, y, weights, gather_rows=40, **exact(kind))


@each_classifier
@pytest.mark.parametrize("class_weight", ["balanced", {0: 0, 1: 2.5}])
def test_class_weights_where_partitions_lack_classes(kind, class_weight):
    X, y = table_for(kind, seed=2)
    order = y.argsort(kind="stable")
    assert_same_fit(
        kind, X.iloc[order], y[order], gather_rows=40, **exact(kind, class_weight=class_weight)
    )


@each_estimator
@pytest.mark.parametrize(
    "limit",
    [
        {"max_depth": 3},
        {"max_leaf_nodes": 5},
        {"max_leaf_nodes": 17},
        {"min_impurity_decrease": 0.02},
        {"min_weight_fraction_leaf": 0.1},
    ],
    ids=str,
)
def test_size_limits(kind, limit):
    X, y = table_for(kind, seed=8, row_count=300)
    model = assert_same_fit(kind, X, y, gather_rows=100, **exact(kind, **limit))
    assert 1 < model.get_n_leaves() < kind(**exact(kind)).fit(X, y).get_n_leaves()


@each_cart
@pytest.mark.parametrize(
    "option", [{"min_samples_leaf": 0.05}, {"min_samples_split": 70}, {"ccp_alpha": 0.01}], ids=str
)
def test_options_of_cart(kind, option):
    model = assert_same_fit(kind, *table_for(kind), gather_rows=50, **option)
    assert model.ccp_alpha_ == option.get("ccp_alpha", 0)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (ctree.ID3Classifier, {"missing": "learn"}),
        (ctree.CARTClassifier, {"criterion": "entropy"}),
        (ctree.C45Classifier, {"confidence": None}),
        (ctree.C45Classifier, {"confidence": 0.01, "subtree_raising": False}),
        (ctree.C45Classifier, {"min_cases": 9, "mdl_correction": False, "subtree_raising": False}),
    ],
    ids=str,
)
def test_other_options(kind, options):
    assert_same_fit(kind, *table_for(kind, seed=8, row_count=300), gather_rows=40, **options)


@pytest.mark.parametrize("limit", [{}, {"max_leaf_nodes": 80}], ids=str)
def test_c45_raises_subtrees_in_the_nodes_that_it_gathers(limit):
    X, y = table_for(ctree.C45Classifier, seed=7, row_count=600)
    # The root is a clear choice that raising never undoes, and all the rest is gathered.
    X = pd.concat([X.assign(half="a"), X.assign(half="b")])
    y = np.append(y, y + 3)
    model = assert_same_fit(ctree.C45Classifier, X, y, gather_rows=1100, **limit)
    unraised = ctree.C45Classifier(subtree_raising=False, **limit).fit(X, y)
    assert len(model.tree_) != len(unraised.tree_)


def test_c45_raises_no_subtree_in_the_others():
    X, y = table_for(ctree.C45Classifier, seed=7, row_count=600)
    with gathering(0):
        model = ctree.C45Classifier().fit(*spread(X, y))
    assert_same_tree(model, ctree.C45Classifier(subtree_raising=False).fit(X, y))


def test_c45_gives_no_divided_rows_to_a_negligible_branch():
    X = pd.DataFrame({"x": ["a", "a", "b", "b", "c", None, None]})
    y, weights = [0, 0, 1, 1, 1, 0, 1], [4e6, 4e6, 4e6, 4e6, 3, 2e6, 2e6]
    model = assert_same_fit(ctree.C45Classifier, X, y, weights, gather_rows=0)
    assert model.tree_.weight[3] == 3


@pytest.mark.parametrize(
    "reshape",
    [lambda y: y + 1e9, lambda y: y * 1e-9, lambda y: np.append(y[1:], 1e30), np.ones_like],
    ids=["far from zero", "tiny", "an outlier", "constant"],
)
def test_targets_keep_their_digits(reshape):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"time": np.arange(200.0), "noise": random.normal(size=200)})
    y = reshape(np.sin(X["time"].to_numpy() / 20) + random.normal(size=200) / 10)
    assert_same_fit(ctree.CARTRegressor, X, y, gather_rows=10, max_depth=5)


@each_estimator
def test_tables_with_nothing_to_split(kind):
    assert_same_fit(kind, pd.DataFrame({"x": [1.5]}), [1], gather_rows=0)
    assert_same_fit(kind, pd.DataFrame({"x": [np.nan] * 9, "z": 7}), [0, 1, 1] * 3, gather_rows=0)
    with pytest.warns(UserWarning, match="identifiers"):
        assert_same_fit(kind, pd.DataFrame({"id": range(9)}), [0, 1, 1] * 3, gather_rows=0)


def test_a_pass_serves_a_whole_level_and_one_shuffle_all_subtrees(caplog):
    X = pd.DataFrame({"x": np.arange(256.0)})
    with caplog.at_level(logging.INFO, "ctree.dask"):
        assert_same_fit(ctree.CARTRegressor, X, X["x"].to_numpy(), gather_rows=32)
    assert caplog.messages == [
        "read partitions=5 rows=256",
        "searched nodes=1 rows=256",
        "searched nodes=2 rows=256",
        "searched nodes=4 rows=256",
        "gathered nodes=8 rows=256",
    ]


def test_verbose_shows_a_bar(capsys):
    with gathering(100):
        ctree.ID3Classifier(verbose=True).fit(*spread(*table_for(ctree.ID3Classifier)))
    assert "ID3Classifier: 100%" in capsys.readouterr().err
