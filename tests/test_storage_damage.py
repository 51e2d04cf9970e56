"""A damaged file is refused in plain words, or else is a model that works everywhere."""

import copy
import json
import random
from contextlib import suppress

import numpy as np
import pytest

import ctree
from mixed_tables import MODELS, fitted, mixed_table

pytestmark = [
    pytest.mark.filterwarnings("ignore::UserWarning"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]

NUMBERS = [-3, -2, -1, 0, 1, 2, 3, 5, 0.5, 1e-320, 1e19, -1e300, 1.7e308, 2**31, 2**63, 10**400]
OTHERS = [None, True, False, "", "inf", "-inf", "date", "ordered", "learn", [], [0], [[1]], {}]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def document_of(model, path):
    ctree.save(model, path)
    return json.loads(path.read_bytes())


def load(document, path):
    path.write_text(json.dumps(document), encoding="utf-8")
    return ctree.load(path)


@pytest.fixture
def document(path):
    """Node 0 cuts a number into 1 and 4, with a surrogate. Node 1 sends levels to 2 and 3."""
    table = {"x": [1, 1, 1, 5, 5, 5, 5], "c": list("aabbbba"), "z": [1, 1, 1, 2, 2, 2, 2]}
    model = ctree.CARTClassifier(missing="surrogate").fit(table, list("ppqrrrr"))
    assert model.tree_.parent.tolist() == [-1, 0, 1, 1, 0]
    return document_of(model, path)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("version", 2, "format version 2.*Upgrade"),
        ("version", True, "version must be a whole number"),
        ("format", "other", "not a model that ctree.save wrote"),
        ("estimator", "os.system", "'estimator' must be one of"),
        ("estimator", "CARTRegressor", "unknown entry"),
        ("parameters.__class__", 1, "unknown entry '__class__'"),
        ("parameters.n_jobs", "many", "n_jobs"),
        ("parameters.max_depth", {"eval": "1"}, "not a known type"),
        ("attributes", {"mapping": [["predict", 1]]}, "unknown entry 'attributes'"),
        ("classes.array.dtype", "U999999999", "not a known dtype"),
        ("classes.array.values", ["p", "p", "r"], "repeats a label"),
        ("classes.array.values", ["p", "q"], "node 0 must have 2 numbers"),
        ("classes.array", {"dtype": "int64", "values": [*range(10_001)]}, "10,000 classes"),
        ("classes.array", {"dtype": "object", "values": [1, None, []]}, "text, a boolean or a"),
        ("columns.0.kind", "ignored", "node 0 has a test that does not suit"),
        ("columns.0.zoned", 1, "true or false"),
        ("columns.1.name", "x", "share a name"),
        ("columns.1.levels", ["a", "a"], "repeats a level"),
        ("columns.1.levels", ["a"], "lists a level that its column does not have"),
        ("columns.1.levels", [*range(1_000_001)], "more than 1,000,000 levels"),
        ("missing", "learn", "node 0 has a surrogate"),
        ("nodes", [], "no nodes"),
        ("nodes.0.parent", 1, "root"),
        ("nodes.1.parent", 2, "node 1 must have an earlier node"),
        ("nodes.1.parent", 1, "node 1 must have an earlier node"),
        ("nodes.1.parent", 0.0, "'parent' in the nodes must be a whole number"),
        ("nodes.3.parent", 0, "node 1 has only one child"),
        ("nodes.3.node", 7, "node 3 is absent or out of order"),
        ("nodes.2.weight", 0, "node 2 has an impossible weight"),
        ("nodes.2.value", [0, 0, 0], "do not add up"),
        ("nodes.2.value", [3, -1, 0], "negative class weight"),
        ("splits.0.column", 3, "node 0 tests a column that the model does not have"),
        ("splits.0.column", -1, "node 0 tests a column that the model does not have"),
        ("splits.0.column", 2**64, "too large"),
        ("splits.0.threshold", None, "does not suit"),
        ("splits.0.missing_branch", 2, "missing values to a branch"),
        ("splits.0.missing_branch", -2, "divides rows"),
        ("splits.1.node", 2, "node 2 has a test but no children"),
        ("splits.1.levels", [1, 0], "ascending"),
        ("splits.1.branches", [0, 2], "sends a level to a branch"),
        ("splits.1.branches", [0], "a branch per level"),
        ("splits.1.branches", [0, 0], "node 3 is on a branch that no value takes"),
        ("surrogates.0.node", 9, "node 9 has a test but is absent"),
        ("surrogates.0.agreement", 2, "agreement"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_edit_is_named(document, path, place, value, message):
    *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
    parent = document
    for step in steps:
        parent = parent[step]
    parent[last] = value
    with pytest.raises(ValueError, match=f"Cannot load .*model.json: .*{message}"):
        load(document, path)


def test_nodes_must_be_numbered_depth_first(document, path):
    for node, parent in zip(document["nodes"], [-1, 0, 0, 1, 1], strict=True):
        node["parent"] = parent
    with pytest.raises(ValueError, match="not numbered depth first"):
        load(document, path)


def test_every_truncation_is_refused(document, path):
    content = path.read_bytes().rstrip()
    for length in range(0, len(content), 7):
        path.write_bytes(content[:length])
        with pytest.raises(ValueError, match="Cannot load"):
            ctree.load(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"3.0", b"NaN", "NaN is not JSON"),
        (b'"named"', b'"missing": "learn", "named"', "'missing' twice"),
        (b'"x"', b'"\xff"', "utf-8"),
        (b"true", b"[" * 1_000_000, "nested too deeply"),
    ],
    ids=["NaN", "repeated key", "encoding", "nesting"],
)
def test_json_that_is_not_strict_is_refused(document, path, old, new, message):
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    with pytest.raises(ValueError, match=f"Cannot load.*{message}"):
        ctree.load(path)


def places(value):
    """Yield every (container, key) in a document."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutate(document, chance):
    container, key = chance.choice(list(places(document)))
    old, roll = container[key], chance.random()
    if roll < 0.08:
        del container[key]
    elif roll < 0.16 and isinstance(container, list):
        container.insert(chance.randrange(len(container)), copy.deepcopy(old))
    elif roll < 0.45 and type(old) is int:
        container[key] += chance.choice([-1, 1])
    else:
        is_number = type(old) in (int, float) and roll < 0.85
        container[key] = copy.deepcopy(chance.choice(NUMBERS if is_number else OTHERS))


def use_everywhere(model, rows):
    ctree.export_text(model)
    ctree.export_graphviz(model)
    ctree.export_svg(model)
    ctree.rules(model)
    ctree.export_sql(model, "t", "duckdb", feature_names=range(model.n_features_in_))
    assert np.isfinite(model.feature_importances_).all()
    assert model.pruned(max_leaf_nodes=3).get_n_leaves() <= 3
    assert model.pruned(ccp_alpha=0.01).get_n_leaves() <= model.get_n_leaves()
    try:
        nodes = model.apply(rows)
    except ValueError as error:  # a column changed its name or its kind
        assert "in training" in str(error) or "trained on" in str(error)
        return
    assert ((nodes >= 0) & (nodes < len(model.tree_))).all()
    predictions = model.predict(rows)
    assert ctree.explain(model, rows.iloc[:1]).prediction == predictions[0]
    if hasattr(model, "classes_"):
        np.testing.assert_allclose(model.predict_proba(rows).sum(axis=1), 1)


@pytest.mark.parametrize("name", MODELS)
def test_a_mutated_file_is_refused_or_works(name, path):
    chance, rows = random.Random(name), mixed_table(1, 30, unseen=True)[0]
    original = document_of(fitted(name, max_leaf_nodes=9), path)
    outcomes = []
    for _ in range(150):
        document, model = copy.deepcopy(original), None
        for _ in range(chance.choice([1, 1, 2])):
            mutate(document, chance)
        with suppress(ValueError):
            model = load(document, path)
        if model is not None:
            use_everywhere(model, rows)
        outcomes.append(model is None)
    assert 10 < sum(outcomes) < 140
