"""The engine grows the oracle's tree on random tables, whichever fast path it takes."""

import os
from functools import reduce

import numpy as np
import pytest

import oracle
from ctree._engine.growing import grow
from ctree._engine.inputs import UNSEEN, EncodedTable, Recipe, Training, Tuning
from ctree._engine.predict import Router
from ctree._pruning.error_based import finish_c45
from random_tables import new_rows, random_table

SEEDS = range(int(os.environ.get("CTREE_ORACLE_SEEDS", "15")))

PATHS = {
    "as tuned": (1, Tuning()),
    "presorted lists": (1, Tuning(table_values=0, block_rows=0)),
    "blocks of 2": (1, Tuning(table_values=0, block_rows=2)),
    "blocks of 7": (1, Tuning(table_values=0, block_rows=7)),
    "count tables": (1, Tuning(table_values=10_000)),
    "threads": (3, Tuning(parallel_cells=0)),
    "threads over blocks": (3, Tuning(table_values=0, block_rows=2, parallel_cells=0)),
    "threads over tables": (3, Tuning(table_values=10_000, parallel_cells=0)),
    "bins throughout": (1, Tuning(table_values=0, sorted_rows=0)),
    "bins of 2": (1, Tuning(table_values=0, block_rows=2, sorted_rows=0)),
    "bins and tables, then lists": (1, Tuning(table_values=4, sorted_rows=20)),
    "threads over bins": (3, Tuning(table_values=0, parallel_cells=0, sorted_rows=8)),
}
RECIPES = {
    "id3-fractional": Recipe("entropy", True, "fractional"),
    "id3-learn": Recipe("entropy", True, "learn"),
    "c45": Recipe("entropy", True, "fractional", "gain_ratio", min_rows_split=0),
    **{
        f"cart-{impurity}-{missing}": Recipe(impurity, False, missing)
        for impurity in ("gini", "entropy", "squared_error")
        for missing in ("learn", "surrogate")
    },
}
LIMITS = {
    "max_depth": [1, 2, 4],
    "max_leaf_nodes": [2, 3, 5, 8, 15],
    "min_rows_split": [3, 5, 12],
    "min_rows_leaf": [2, 3, 8],
    "min_weight_fraction_leaf": [0.02, 0.1, 0.25],
    "min_impurity_decrease": [0.002, 0.01, 0.04],
}


def draw_recipe(random, name, limited):
    recipe = RECIPES[name]
    limits = [*LIMITS] if limited else []
    if recipe.selection == "gain_ratio":
        min_cases, corrected = random.choice([0.5, 1, 2, 2, 5]), random.random() < 0.6
        recipe = recipe._replace(min_cases=float(min_cases), mdl_correction=bool(corrected))
        limits = [limit for limit in limits if limit != "min_rows_split"]
    if recipe.multiway:
        limits = [limit for limit in limits if limit != "min_rows_leaf"]
    chosen = random.permutation(limits)[: random.integers(1, 3)].tolist()
    return recipe._replace(**{limit: random.choice(LIMITS[limit]).item() for limit in chosen})


def draw_training(random, recipe):
    class_count = 0 if recipe.impurity == "squared_error" else int(random.choice([2, 2, 3, 5, 19]))
    row_count = int(random.choice([9, 30, 70, 160]))
    table = random_table(
        random,
        row_count,
        class_count,
        gaps=random.choice([0, 0.15, 0.4]),
        most_levels=random.choice([4, 7 if class_count > 2 and not recipe.multiway else 30]),
    )
    weights = [
        None,
        random.integers(1, 5, row_count).astype(float),
        random.choice([0.1, 0.7, 2.3], row_count),  # tied, but for rounding
        random.lognormal(size=row_count),
    ][random.integers(4)]
    is_id3 = recipe.multiway and recipe.selection == "gain"
    ordered = [each and not is_id3 for each in table.ordered]
    encoded = EncodedTable(table.X.astype(random.choice(["f4", "f8"])), row_count)
    return table, Training(encoded, table.level_counts, ordered, table.y, class_count, weights)


def settle_like(tree):
    """Let the oracle follow the engine among exactly tied subsets, where either is right."""

    def settle(path, tied):
        try:
            node = reduce(lambda node, branch: node.children[branch], path, tree[0])
            choice = node.split.branches
        except IndexError, ValueError:  # the engine did not split here
            return tied[0]
        gaps = tree.missing_branch[node.id]
        same = [test for test in tied if test.branches == choice]
        return min(same, key=lambda test: test.gap_branch != gaps, default=tied[0])

    return settle


def arrays_of(root, impurity):
    """Lay the oracle's tree out as `Tree` does."""
    nodes = list(root.walk())
    parents = {child: number for number, node in enumerate(nodes) for child in node.children}
    tests = [test for node in nodes for test in node.tests]
    levels = [test.branches or {} for test in tests]
    return {
        "parent": [parents.get(node, -1) for node in nodes],
        "test_offsets": np.cumsum([0, *(len(node.tests) for node in nodes)]),
        "test_feature": [test.feature for test in tests],
        "test_threshold": [np.nan if test.branches else test.threshold for test in tests],
        "test_reversed": [test.reversed for test in tests],
        "test_agreement": [test.agreement for test in tests],
        "test_adjusted_agreement": [test.adjusted_agreement for test in tests],
        "level_offsets": np.cumsum([0, *map(len, levels)]),
        "level_index": [level for branches in levels for level in branches],
        "level_branch": [branch for branches in levels for branch in branches.values()],
        "missing_branch": [node.missing_branch for node in nodes],
        "missing_weight": [missing_weight(node) for node in nodes],
        "row_count": [node.rows.fraction.sum() for node in nodes],
        "weight": [node.rows.total for node in nodes],
        "value": [node.rows.value for node in nodes],
        "impurity": [node.rows.own_cost(impurity) / node.rows.total for node in nodes],
        "improvement": [node.improvement for node in nodes],
    }


def assert_same_trees(trees, root, recipe):
    for name, expected in arrays_of(root, recipe.impurity).items():
        for path, tree in trees.items():
            message = f"{name}, {path}, {recipe}"
            np.testing.assert_allclose(getattr(tree, name), expected, 1e-9, 1e-9, err_msg=message)


def missing_weight(node):
    if not node.tests:
        return 0
    return node.rows.weight @ np.isnan(node.rows.X[:, node.tests[0].feature])


def assert_same_answers(tree, root, table, random):
    X = new_rows(random, table, 20)
    unordered = (np.array(table.level_counts) > 0) & ~np.array(table.ordered)
    X[(random.random(X.shape) < 0.1) & unordered] = UNSEEN
    encoded, router = EncodedTable(X, len(X)), Router(tree)
    outputs = tree.probabilities if table.class_count else tree.value
    reached, divided = router.apply(encoded)
    answers = outputs[reached]
    answers[divided] = router.blend(encoded, divided, outputs)

    nodes = list(root.walk())
    assert reached.tolist() == [nodes.index(root.apply(row)) for row in X]
    np.testing.assert_allclose(answers, [root.predict(row) for row in X], atol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("limited", [False, True], ids=["full", "limited"])
@pytest.mark.parametrize("name", RECIPES)
def test_every_path_grows_the_oracles_tree(name, limited, seed):
    random = np.random.default_rng([list(RECIPES).index(name), limited, seed])
    recipe = draw_recipe(random, name, limited)
    table, training = draw_training(random, recipe)
    trees = {
        path: grow(training, recipe, threads, tuning=tuning)
        for path, (threads, tuning) in PATHS.items()
    }
    root = oracle.grow(training, recipe, settle_like(trees["as tuned"]))
    assert_same_trees(trees, root, recipe)
    assert_same_answers(trees["as tuned"], root, table, random)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("confidence", "raising"),
    [(None, True), (0.25, False), (0.25, True), (0.5, True), (0.02, True)],
)
def test_c45_is_finished_as_by_the_oracle(confidence, raising, seed):
    random = np.random.default_rng([int(100 * (confidence or 0)), raising, seed])
    recipe = draw_recipe(random, "c45", limited=False)
    table, training = draw_training(random, recipe)
    tree = finish_c45(grow(training, recipe), training, confidence, raising)
    root = oracle.finish_c45(oracle.grow(training, recipe), confidence, raising)
    assert_same_trees({"finished": tree}, root, recipe)
    assert_same_answers(tree, root, table, random)
