"""The sections that time everything but a large fit. Their docstrings are printed."""

import os
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl
from scipy.sparse import csr_array

import ctree
from benchmarks import workloads
from benchmarks.learners import (
    YDF,
    Ctree,
    LightGBM,
    OneDAL,
    ScikitLearn,
    XGBoostHist,
    fitted,
    rivals,
)
from benchmarks.timing import Timing
from benchmarks.workloads import FLIGHT_COUNT, clusters, generate, ledger, plane, waves

FIRST_SCRIPT = """
import numpy as np
from {} import {} as Classifier
X = np.random.default_rng(0).random((150, 4))
Classifier().fit(X, X[:, 0] > X[:, 1]).predict(X)
"""


def prediction(bench):
    """Each learner grows its own tree on a fifth of the table, then predicts all of it or one row
    of it, from a NumPy array. YDF gets its columns ready split.
    """

    def measure(X, learner):
        timing = bench.time(partial(fitted(learner).predict, learner.arrange(X)))
        return replace(timing, leaves=learner.leaves())

    def race(work, task, X, targets):
        part = slice(len(task.y) // 5)
        training = replace(task, X=task.X[part], y=task.y[part])
        peers = rivals(targets, training, partial(measure, X))
        return bench.race(work, measure(X, Ctree(training)), peers)

    everyone = {ScikitLearn: 5, YDF: 2, XGBoostHist: 2, LightGBM: 2, OneDAL: 2}
    rows = bench.rows(500_000)
    shallow = generate(clusters, rows, depth=8)
    for task, targets in [
        (shallow, everyone),
        (generate(ledger, rows, dtype="float64", classes=5, depth=8), everyone),
        (generate(clusters, rows), everyone),
        (generate(plane, rows, dtype="float64", classes=3), {ScikitLearn: 5}),
        (workloads.with_gaps(shallow), {ScikitLearn: 5}),
        (generate(waves, rows, dtype="float64", classes=0), {ScikitLearn: 5}),
        (generate(workloads.shell, rows, 10, "float64", depth=8), {ScikitLearn: 5}),
        (generate(workloads.dummies, rows, 55), {ScikitLearn: 5}),
        (generate(plane, bench.rows(200_000), 100, "float64", depth=8), {ScikitLearn: 5}),
    ]:
        yield race(str(task), task, task.X, targets)
    for task in (shallow, generate(waves, bench.rows(100_000), dtype="float64", classes=0)):
        yield race(f"one row of {task}", task, task.X[-1:], {ScikitLearn: 8})


def containers(bench):
    """Prediction at depth 8 from other things than an array of floats. Both libraries are given
    the same object, so its conversion is timed.
    """
    rows = bench.rows(200_000)
    task = generate(waves, rows, dtype="float64", depth=8)
    frame = pd.DataFrame(task.X).add_prefix("column ")
    counts, flags = (frame.iloc[:, 1::4] * 1000).astype(int), frame.iloc[:, 2::4] > 0.5
    mixed = frame.assign(**counts, **flags)
    dummies = workloads.flights_with_dummies(rows)
    words = generate(workloads.words, rows, 200)
    word_counts = csr_array(words.X)

    def measure(learner):
        return bench.time(partial(fitted(learner).predict, learner.task.X))

    for name, X, y in [
        ("pandas frame of floats", frame, task.y),
        ("pandas frame of floats, integers and booleans", mixed, task.y),
        ("the same in polars", pl.from_pandas(mixed), task.y),
        (dummies.name, dummies.X, dummies.y),
        ("array of booleans", task.X > 0.5, task.y),
        ("array of bytes", (task.X * 256).astype(np.uint8), task.y),
        ("array of Python floats", task.X.astype(object), task.y),
        ("list of rows", task.X.tolist(), task.y),
        ("CSR matrix of 200 words' counts, int64", word_counts.astype(np.int64), words.y),
        ("the same in float32", word_counts, words.y),
    ]:
        given = replace(task, X=X, y=y)
        peers = rivals({ScikitLearn: 5}, given, measure)
        yield bench.race(f"{name}, {rows:,} rows", measure(Ctree(given)), peers)


def measures(bench):
    """`information_gain` of a feature with 10 values about 3 classes, against the textbook
    formulas written with `np.unique` and a mask for each value.
    """
    random, rows = np.random.default_rng(0), bench.rows(1_000_000)
    feature = random.integers(10, size=rows)
    labels = (feature // 4 + (random.random(rows) < 0.3)) % 3
    words = np.array([f"level {number}" for number in range(10)])
    for kind, columns, target in [
        ("integers", (feature, labels), 25),
        ("fixed-width texts", (words[feature], words[labels]), 10),
        ("Python strings", (words[feature].astype(object), words[labels].astype(object)), 50),
    ]:
        ours = bench.time(partial(ctree.information_gain, *columns))
        plain = partial(bench.time, partial(_plain_gain, *columns))
        yield bench.race(f"{rows:,} {kind}", ours, {"NumPy formulas": (target, plain)})


def startup(bench):
    """The wall time of a new Python process that imports the library, fits and predicts. An
    untimed run first caches the bytecode, as installing a package does.
    """

    def measure(module, classifier):
        command = [sys.executable, "-c", FIRST_SCRIPT.format(module, classifier)]
        with TemporaryDirectory() as cache:
            caching = {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
            run = partial(subprocess.run, command, env=os.environ | caching, check=True)
            run()
            return bench.time(run, wall=True)

    theirs = partial(measure, "sklearn.tree", "DecisionTreeClassifier")
    ours = measure("ctree", "CARTClassifier")
    yield bench.race("150 × 4", ours, {ScikitLearn.name: (5, theirs)})


@dataclass
class Operation:
    work: str
    timings: dict[str, Timing]  # by table

    def lines(self):
        yield {"Work": self.work} | {table: str(timing) for table, timing in self.timings.items()}


def operations(bench):
    """The rest of the API, on pandas frames with text columns. Unless another is named, the model
    is a full CART tree, and the views have their default limits on depth and leaves.
    """
    timings = {}
    with TemporaryDirectory() as folder:
        for task in (workloads.penguins(), workloads.flights(bench.rows(FLIGHT_COUNT))):
            model = fitted(Ctree(task)).model
            table = f"{task.name}: {len(task.y):,} rows, {model.get_n_leaves():,} leaves"
            for work, call in _calls(model, task.X, task.y, Path(folder, "model.json")).items():
                timings.setdefault(work, {})[table] = bench.time(call)
    return [Operation(*each) for each in timings.items()]


def _calls(model, X, y, path):
    columns = {name: column.to_numpy(object, na_value=None).tolist() for name, column in X.items()}
    in_polars, row = pl.DataFrame(columns), {name: cells[0] for name, cells in columns.items()}
    c45 = ctree.C45Classifier().fit(X, y)
    smaller = model.pruned(max_leaf_nodes=10_000)  # the full flights tree may pass the SQL limit
    return {
        "fit ID3": lambda: ctree.ID3Classifier().fit(X, y),
        "fit C4.5": lambda: ctree.C45Classifier().fit(X, y),
        "fit CART": lambda: ctree.CARTClassifier().fit(X, y),
        "fit CART from polars": lambda: ctree.CARTClassifier().fit(in_polars, y),
        "predict from pandas": partial(model.predict, X),
        "predict from polars": partial(model.predict, in_polars),
        "predict with C4.5": partial(c45.predict, X),
        "predict one row from pandas": partial(model.predict, X.head(1)),
        "predict one row from polars": partial(model.predict, in_polars.head(1)),
        "predict one dict": partial(model.predict, [row]),
        "`predict_proba`": partial(model.predict_proba, X),
        "`decision_path`": partial(model.decision_path, X),
        "`rank_features`": partial(ctree.rank_features, X, y),
        "`candidates`": partial(ctree.candidates, model, X, y),
        "`compare`": partial(ctree.compare, X, y),
        "`cost_complexity_pruning_path`": partial(model.cost_complexity_pruning_path, X, y),
        "prune by alpha": partial(model.pruned, ccp_alpha=0.001),
        "prune to 8 leaves": partial(model.pruned, max_leaf_nodes=8),
        "prune against a table": partial(model.pruned, X, y),
        "`explain`": lambda: str(ctree.explain(model, row)),
        "`rules`": partial(ctree.rules, model),
        "`export_text`": partial(ctree.export_text, model),
        "`export_graphviz`": partial(ctree.export_graphviz, model),
        "`export_svg`": partial(ctree.export_svg, model),
        "`plot_tree`": partial(_plot, model),
        "`export_sql`, up to 10,000 leaves": partial(ctree.export_sql, smaller, "rows", "postgres"),
        "`save`": partial(ctree.save, model, path),
        "`load`": partial(ctree.load, path),
    }


def _plot(model):
    from matplotlib.figure import Figure

    ctree.plot_tree(model, ax=Figure().subplots())


def _plain_gain(feature, labels):
    def entropy(labels):
        shares = np.unique(labels, return_counts=True)[1] / len(labels)
        return -np.sum(shares * np.log2(shares))

    groups = (labels[feature == value] for value in np.unique(feature))
    return entropy(labels) - sum(len(group) / len(labels) * entropy(group) for group in groups)
