"""What the parameters mean, and how bad ones are refused."""

import os

import numpy as np
import pytest

import ctree
from ctree._threads import thread_count
from models import ESTIMATORS, assert_same_tree, each_cart, each_estimator, table_for

BAD_VALUES = {
    "max_depth": [0, -1, 2.5, True, "3"],
    "max_leaf_nodes": [1, 4.0],
    "min_impurity_decrease": [-0.1, np.nan, None],
    "min_weight_fraction_leaf": [-0.1, 0.6],
    "n_jobs": [0, 1.5, "all"],
    "verbose": ["yes"],
    "class_weight": ["even", [1, 2], {0: -1}, {0: np.nan}, {0: "2"}, {"0": 2}, {0: 1e300}],
    "min_samples_split": [1, 0.0, 1.5, None],
    "min_samples_leaf": [0, 1.0, np.nan],
    "missing": ["drop", None],
    "min_cases": [0, -1, "2"],
    "confidence": [0, 0.6, np.nan, "low"],
    "subtree_raising": ["no", None],
    "mdl_correction": [1],
    "criterion": ["mae", np.array(["gini", "entropy"])],
    "max_features": [0, 1.5, "auto", True],
    "random_state": [-1, 2**32, 0.5, "seed"],
    "ccp_alpha": [-0.1, np.nan, "auto", None],
    "ccp_cost": ["gini"],
    "cv": [1, 2.5, "loo", None, iter([])],
}
SHARED = {
    "max_depth": None,
    "max_leaf_nodes": None,
    "min_impurity_decrease": 0.0,
    "min_weight_fraction_leaf": 0.0,
    "categorical_features": None,
    "n_jobs": None,
    "verbose": False,
}
CART = {
    "min_samples_split": 2,
    "min_samples_leaf": 1,
    "max_features": None,
    "random_state": None,
    "ccp_alpha": 0.0,
    "cv": 10,
    "missing": "learn",
}
C45 = {"min_cases": 2, "confidence": 0.25, "subtree_raising": True, "mdl_correction": True}


@pytest.mark.parametrize(
    ("kind", "own"),
    [
        (ctree.ID3Classifier, {"min_samples_split": 2, "missing": "fractional"}),
        (ctree.C45Classifier, C45),
        (ctree.CARTClassifier, CART | {"criterion": "gini", "ccp_cost": "impurity"}),
        (ctree.CARTRegressor, CART | {"criterion": "squared_error"}),
    ],
)
def test_defaults(kind, own):
    weights = {} if kind is ctree.CARTRegressor else {"class_weight": None}
    assert kind().get_params() == SHARED | weights | own
    with pytest.raises(TypeError, match="positional"):
        kind(3)


@pytest.mark.parametrize(
    ("kind", "name"),
    [(kind, name) for kind in ESTIMATORS for name in BAD_VALUES if name in kind().get_params()],
)
def test_a_bad_value_is_named_and_changes_nothing(kind, name):
    model = kind().fit([[1], [2]], [0, 1])
    tree = model.tree_
    for value in BAD_VALUES[name]:
        with pytest.raises(ValueError, match=name):
            model.set_params(**{name: value}).fit([[1, 2], [3, 4]], [0, 1])
        assert (model.tree_, model.n_features_in_) == (tree, 1)


def test_the_refusal_gives_the_value_and_the_way_out():
    with pytest.raises(ValueError, match="missing must be 'fractional' or 'learn', not 'surr"):
        ctree.ID3Classifier(missing="surrogate").fit([[1]], [0])


def test_class_weights_may_not_all_be_zero():
    with pytest.raises(ValueError, match="class_weight"):
        ctree.CARTClassifier(class_weight={0: 0, 1: 0}).fit([[1], [2]], [0, 1])


def test_set_params_refuses_a_misspelling_before_setting_any():
    model = ctree.CARTClassifier()
    with pytest.raises(ValueError, match=r"'max_dept'.*'max_depth'"):
        model.set_params(cv=3, max_dept=2)
    assert model.cv == 10


@each_cart
@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("min_samples_split", 0.101, 21),
        ("min_samples_split", 1.0, 200),
        ("min_samples_split", 1e-9, 2),
        ("min_samples_leaf", 0.051, 11),
        ("min_samples_leaf", np.int8(7), 7),
        ("min_samples_leaf", 10**30, 200),
        ("max_depth", 10**30, None),
        ("max_features", "sqrt", 6),
        ("max_features", "log2", 5),
        ("max_features", 0.29, 11),
        ("max_features", 0.001, 1),
        ("max_features", 1.0, None),
        ("max_features", 99, None),
    ],
)
def test_sizes_have_scikit_learns_meaning(kind, name, given, meant):
    random = np.random.default_rng(0)
    X, y = random.random((200, 40)), random.integers(0, 3, 200)
    one, other = (kind(random_state=0, **{name: each}).fit(X, y) for each in (given, meant))
    assert_same_tree(one, other)


def test_log_loss_is_entropy():
    X, y = table_for(ctree.CARTClassifier)
    model = ctree.CARTClassifier(criterion="log_loss").fit(X, y)
    assert model.tree_.impurity[0] == pytest.approx(ctree.entropy(y))


def drawn_features(random_state):
    random = np.random.default_rng(0)
    model = ctree.CARTRegressor(max_features=1, random_state=random_state)
    return model.fit(random.random((60, 9)), random.random(60)).tree_.feature.tolist()


@pytest.mark.parametrize("seeded", [int, np.random.RandomState, np.random.default_rng])
def test_a_seed_repeats_the_draws(seeded):
    assert drawn_features(seeded(1)) == drawn_features(seeded(1)) != drawn_features(seeded(2))


def test_a_shared_generator_moves_on():
    generator = np.random.RandomState(0)
    assert drawn_features(generator) != drawn_features(generator)


def test_no_seed_means_numpys_global_generator():
    np.random.seed(0)
    first, second = drawn_features(None), drawn_features(None)
    np.random.seed(0)
    assert drawn_features(None) == first != second


@pytest.mark.parametrize(
    ("n_jobs", "allowance", "expected"),
    [
        (None, "", 6),
        (None, "2", 2),
        (None, "4,2", 4),
        (None, "64", 6),
        (None, "0", 6),
        (None, "many", 6),
        (3, "1", 3),
        (-1, "1", 6),
        (-2, "", 5),
        (-99, "", 1),
    ],
)
def test_thread_count(n_jobs, allowance, expected, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 6)
    monkeypatch.setenv("OMP_NUM_THREADS", allowance)
    assert thread_count(n_jobs, cells=10**7) == expected
    assert thread_count(n_jobs, cells=600) == 1


@each_estimator
def test_threads_change_nothing(kind):
    X, y = table_for(kind, row_count=40_000, gaps=0.05)
    one, many = (kind(max_depth=7, n_jobs=count).fit(X, y) for count in (1, 3))
    assert_same_tree(one, many)
    assert (one.predict(X) == many.predict(X)).all()


def test_an_integer_beyond_any_float_is_an_infinite_limit():
    model = ctree.C45Classifier(min_cases=10**400).fit([[0], [0], [1], [1]], [0, 0, 1, 1])
    assert model.get_n_leaves() == 1
