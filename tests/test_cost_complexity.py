"""Weakest-link pruning and its cross-validation, against naive versions of both."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit
from sklearn.tree import DecisionTreeRegressor

import ctree
from ctree._pruning.cost_complexity import weakest_links
from ctree._pruning.folds import make_folds
from models import assert_same_tree, each_cart, table_for

COSTS = [
    (ctree.CARTClassifier, {}),
    (ctree.CARTClassifier, {"criterion": "entropy", "missing": "surrogate"}),
    (ctree.CARTClassifier, {"ccp_cost": "error", "min_samples_leaf": 3}),
    (ctree.CARTRegressor, {}),
]


def naive_path(tree, cost):
    """Breiman's loop: cut all the weakest links, recompute everything, and repeat."""
    alpha, steps = 0.0, []
    while True:
        errors = tree.weight - tree.value.max(axis=1)
        costs = (errors if cost == "error" else tree.weight * tree.impurity) / tree.weight[0]
        steps.append((alpha, tree.n_leaves, costs[tree.is_leaf].sum()))
        if len(tree) == 1:
            return steps
        strengths = np.full(len(tree), np.inf)
        for node in np.flatnonzero(~tree.is_leaf):
            leaves = node + np.flatnonzero(tree.is_leaf[node : tree.subtree_end[node]])
            strengths[node] = (costs[node] - costs[leaves].sum()) / (len(leaves) - 1)
        alpha = strengths.min()
        tree = tree.cut(strengths <= alpha + 1e-13)


def held_out_losses(model, X, y):
    if isinstance(model, ctree.CARTRegressor):
        return (model.predict(X) - y) ** 2
    if model.ccp_cost == "error":
        return model.predict(X) != y
    return ((model.predict_proba(X) - (model.classes_ == y[:, None])) ** 2).sum(axis=1)


@pytest.mark.parametrize(
    ("kind", "options"),
    [*COSTS, (ctree.ID3Classifier, {"max_depth": 4}), (ctree.C45Classifier, {})],
)
@pytest.mark.parametrize("seed", range(6))
def test_the_subtrees_are_those_of_the_naive_loop(kind, options, seed):
    X, y = table_for(kind, seed, row_count=100)
    weights = np.random.default_rng(seed).uniform(0.5, 3, len(y)) if seed % 2 else None
    model = kind(**options).fit(X, y, weights)
    cost = options.get("ccp_cost", "impurity")
    subtrees = weakest_links(model.tree_, cost).subtrees()
    expected = naive_path(model.tree_, cost)
    np.testing.assert_allclose(np.column_stack(subtrees), expected, atol=1e-12)
    for alpha, leaves, _ in zip(*subtrees, strict=True):
        assert model.pruned(ccp_alpha=alpha).get_n_leaves() == leaves


def test_the_path_and_its_trees_are_scikit_learns():
    random = np.random.default_rng(0)
    X, y = random.random((120, 3), dtype=np.float32), random.normal(size=120)
    model = ctree.CARTRegressor(ccp_alpha=9)
    ours = model.cost_complexity_pruning_path(X, y)
    theirs = DecisionTreeRegressor().cost_complexity_pruning_path(X, y)
    assert not hasattr(model, "tree_")
    np.testing.assert_allclose(ours.ccp_alphas, theirs.ccp_alphas, atol=1e-12)
    np.testing.assert_allclose(ours["impurities"], theirs["impurities"], atol=1e-12)
    for alpha in (ours.ccp_alphas[:-1:9] + ours.ccp_alphas[1::9]) / 2:
        expected = DecisionTreeRegressor(ccp_alpha=alpha).fit(X, y).predict(X)
        np.testing.assert_allclose(model.set_params(ccp_alpha=alpha).fit(X, y).predict(X), expected)
        assert (model.ccp_alpha_, model.pruning_table_) == (alpha, None)


@pytest.mark.parametrize("scale", [1, 1e-90, 1e90])
def test_links_that_differ_by_rounding_go_together(scale):
    y = np.array([0.1, 0.3, 10.2, 10.4, 30.7, 30.9]) * scale
    X = np.arange(6)[:, None]
    assert len(ctree.CARTRegressor().cost_complexity_pruning_path(X, y).ccp_alphas) == 4
    assert ctree.CARTRegressor(ccp_alpha=0.02 / 6 * scale**2).fit(X, y).get_n_leaves() == 3


def test_only_a_positive_alpha_cuts_a_split_that_saves_nothing():
    X, y = [[0], [0], [1], [1]], [0, 1, 0, 1]
    alphas = ctree.CARTClassifier().cost_complexity_pruning_path(X, y).ccp_alphas
    sizes = [ctree.CARTClassifier(ccp_alpha=alpha).fit(X, y).get_n_leaves() for alpha in alphas]
    assert sizes == [2, 1]


@pytest.mark.parametrize(("kind", "options"), COSTS)
@pytest.mark.parametrize("splitter", [KFold(3), ShuffleSplit(3, test_size=0.4, random_state=0)])
@pytest.mark.parametrize("seed", range(2))
def test_the_table_is_that_of_predicting_once_per_alpha(kind, options, splitter, seed):
    X, y = table_for(kind, seed + 3, row_count=90)
    weights = np.random.default_rng(0).uniform(0.5, 3, len(y)) if seed else np.ones(len(y))
    table = kind(ccp_alpha="cv", cv=splitter, **options).fit(X, y, weights).pruning_table_
    folds = [
        (kind(**options).fit(X.iloc[train], y[train], weights[train]), test)
        for train, test in splitter.split(X)
    ]
    rows = np.concatenate([test for _, test in folds])
    shares = np.bincount(rows, weights[rows]) / weights[rows].sum()
    for row, following in zip(table, [*table[1:], None], strict=True):
        alpha = row.alpha**0.5 * following.alpha**0.5 if following else np.inf
        losses = np.concatenate(
            [held_out_losses(m.pruned(ccp_alpha=alpha), X.iloc[at], y[at]) for m, at in folds]
        )
        mean = np.average(losses, weights=weights[rows])
        variance = np.average((losses - mean) ** 2, weights=weights[rows])
        assert (row.cv_cost, row.cv_std) == pytest.approx(
            (mean, (variance * shares @ shares) ** 0.5)
        )


@pytest.mark.parametrize(("kind", "options"), COSTS)
def test_cv_keeps_the_best_and_1se_the_smallest_near_it(kind, options):
    X, y = table_for(kind, seed=1, row_count=600)
    best, small = (kind(ccp_alpha=rule, **options).fit(X, y) for rule in ("cv", "cv_1se"))
    table = pd.DataFrame(best.pruning_table_)
    assert list(table) == ["alpha", "leaves", "cost", "cv_cost", "cv_std"]
    lowest = table.loc[table.cv_cost.round(12)[::-1].idxmin()]
    near = table[table.cv_cost <= lowest.cv_cost + lowest.cv_std]
    assert (best.ccp_alpha_, best.get_n_leaves()) == (lowest.alpha, lowest.leaves)
    assert small.get_n_leaves() == near.leaves.min() < table.leaves[0]
    assert_same_tree(small, kind(ccp_alpha=small.ccp_alpha_, **options).fit(X, y))


def cv_scores(kind, X, y, weights=None, **options):
    return np.array(kind(ccp_alpha="cv", **options).fit(X, y, weights).pruning_table_)


@each_cart
@pytest.mark.parametrize("kinds", [("smooth", "category"), ("few",)])
def test_folds_follow_the_seed_and_not_the_order_container_or_units(kind, kinds):
    X, y = table_for(kind, kinds=kinds)
    scores = cv_scores(kind, X, y)
    order = np.random.default_rng(0).permutation(len(y))
    columns = {
        name: (column if column.dtype == "category" else column * 4 + 1).tolist()
        for name, column in X.iloc[order].items()
    }
    np.testing.assert_allclose(cv_scores(kind, columns, y[order]), scores, atol=1e-12)
    assert not np.allclose(cv_scores(kind, X, y, random_state=1), scores)


@each_cart
def test_folds_leave_out_weightless_rows(kind):
    X, y = table_for(kind)
    groups = np.arange(len(y)) % 4
    kept = np.arange(len(y)) % 3 > 0
    np.testing.assert_allclose(cv_scores(kind, X, y, kept * 1.0), cv_scores(kind, X[kept], y[kept]))
    np.testing.assert_allclose(
        cv_scores(kind, X, y, kept * 1.0, cv=list(GroupKFold(4).split(X, y, groups))),
        cv_scores(
            kind, X[kept], y[kept], cv=list(GroupKFold(4).split(X[kept], None, groups[kept]))
        ),
    )


def test_folds_are_even_and_stratified_with_classes_of_any_size():
    y = np.repeat([0, 1, 2], [50, 21, 1])
    job = ctree.CARTClassifier()._prepare(np.arange(72.0)[:, None], y, None)
    held_out = np.array([fold.held_out for fold in make_folds(10, job)])
    assert (held_out.sum(axis=0) == 1).all()
    for rows in y == 0, y == 1, y >= 0:
        assert np.ptp(held_out[:, rows].sum(axis=1)) <= 1


@each_cart
@pytest.mark.parametrize("y", [[1], [1, 1], [0, 1], [0, 1, 2], [0, 0, 0, 1]])
def test_tiny_tables_cross_validate(kind, y):
    model = kind(ccp_alpha="cv_1se").fit(np.arange(len(y))[:, None], y)
    assert np.isfinite(np.array(model.pruning_table_)).all()
    assert model.pruning_table_[-1].leaves == 1


@pytest.mark.parametrize("scale", [1e-90, 1e90])
def test_the_scale_of_the_targets_does_not_change_the_choice(scale):
    X, y = table_for(ctree.CARTRegressor)
    scaled = cv_scores(ctree.CARTRegressor, X, y * scale) / [scale**2, 1, *[scale**2] * 3]
    np.testing.assert_allclose(scaled, cv_scores(ctree.CARTRegressor, X, y), atol=1e-9)


@pytest.mark.parametrize("cv", [[], [([0], [9])], [([0, 1], [])], [0, 1], [(["a"], [1])]])
def test_unusable_folds_are_refused(cv):
    with pytest.raises(ValueError, match=r"^cv "):
        ctree.CARTClassifier(ccp_alpha="cv", cv=cv).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("size", [3, 2**16, 2**31 - 1, 2**60])
def test_integers_are_dealt_as_the_floats_that_rank_alike(size):
    ranks = np.random.default_rng(0).integers(3, size=(200, 4))
    y = np.arange(200) % 2

    def held_out(X):
        folds = make_folds(3, ctree.CARTClassifier()._prepare(X, y, None))
        return [sorted(np.c_[ranks, y][fold.held_out].tolist()) for fold in folds]

    assert held_out(np.array([-1, 0, size - 1])[ranks]) == held_out(ranks + 0.5)
