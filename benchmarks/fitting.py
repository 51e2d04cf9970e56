"""The sections that time a fit. Each one's docstring is printed above its table."""

from functools import partial

import ctree
from benchmarks import programs, workloads
from benchmarks.learners import (
    YDF,
    Ctree,
    Learner,
    LightGBM,
    OneDAL,
    ScikitLearn,
    XGBoostExact,
    XGBoostHist,
    fitted,
    rivals,
    time_fit,
)
from benchmarks.timing import Race, Timing
from benchmarks.workloads import (
    FLIGHT_COUNT,
    clusters,
    dummies,
    encoded,
    flags,
    generate,
    ledger,
    letters,
    plane,
    ratings,
    shell,
    spending,
    waves,
    with_gaps,
    with_weights,
    words,
)

EXACT = {ScikitLearn: 40, YDF: 10, XGBoostExact: 10}
BINNED = {LightGBM: 3, XGBoostHist: 3, OneDAL: 3}


def classification(bench):
    """Every peer grows one tree on all rows and columns. LightGBM, XGBoost hist and oneDAL bin
    the data, so their trees are approximate. YDF always uses entropy and oneDAL Gini. The boosters
    fit the class number by squared error, which is Gini for two classes, and for more spares
    them a tree for each class.
    """
    for generator, rows, columns, dtype, classes, criterion, depth, more_peers in [
        (clusters, 1_000_000, 20, "float32", 2, "gini", 8, BINNED),
        (clusters, 200_000, 20, "float32", 2, "gini", 8, BINNED),
        (ledger, 300_000, 20, "float64", 3, "entropy", 8, BINNED),
        (plane, 100_000, 50, "float64", 10, "gini", 8, BINNED),
        (waves, 100_000, 10, "float32", 2, "entropy", 8, BINNED),
        (plane, 400_000, 16, "float32", 4, "gini", 8, BINNED),
        (waves, 1_000_000, 10, "float64", 2, "gini", None, {}),
        (ledger, 400_000, 16, "float64", 2, "entropy", None, {}),
        (clusters, 200_000, 20, "float32", 2, "gini", None, {LightGBM: 1}),
        (clusters, 200_000, 20, "float64", 7, "entropy", None, {}),
        (clusters, 150_000, 30, "float32", 10, "gini", None, {}),
        (ledger, 100_000, 20, "float32", 10, "gini", None, {}),
    ]:
        task = generate(generator, bench.rows(rows), columns, dtype, classes, criterion, depth)
        yield _race(bench, task, EXACT | more_peers)


def regression(bench):
    """Squared error. The flights are encoded as numbers for both sides."""
    for generator, rows, dtype, depth, more_peers in [
        (waves, 200_000, "float32", 8, {LightGBM: 1}),
        (waves, 200_000, "float32", None, {LightGBM: 1}),
        (plane, 500_000, "float64", 8, {}),
        (plane, 500_000, "float64", None, {}),
        (ledger, 100_000, "float64", None, {}),
    ]:
        task = generate(generator, bench.rows(rows), dtype=dtype, classes=0, depth=depth)
        yield _race(bench, task, {ScikitLearn: 20} | more_peers)
    task = workloads.flights(bench.rows(FLIGHT_COUNT), "squared_error")
    yield _race(bench, encoded(task), {ScikitLearn: 20})


def other_tables(bench):
    """Tables that are unlike those above: full of ties, with no best column, or narrow."""
    for generator, columns, dtype, classes in [
        (dummies, 55, "float32", 2),
        (flags, 20, "bool", 2),
        (spending, 20, "float64", 3),
        (words, 100, "float32", 4),
        (ratings, 25, "int64", 4),
        (shell, 10, "float64", 2),
        (plane, 4, "float64", 0),
    ]:
        for depth in (8, None):
            task = generate(generator, bench.rows(250_000), columns, dtype, classes, depth=depth)
            yield _race(bench, task, {ScikitLearn: 40 if classes else 20})
    for depth in (8, None):
        task = workloads.flights_with_dummies(bench.rows(FLIGHT_COUNT), depth)
        yield _race(bench, task, {ScikitLearn: 40})


def shapes(bench):
    """Weights, gaps, and tables that are wide, few-valued or small."""
    rows = bench.rows(100_000)
    for task, target in [
        (with_weights(generate(clusters, rows)), 15),
        (with_weights(generate(ledger, rows, 20, "float64", 4, "entropy", 8)), 15),
        (with_gaps(generate(clusters, rows)), 15),
        (with_gaps(generate(waves, rows, 20, "float64", 0, depth=8)), 15),
        (generate(clusters, bench.rows(3_000), 600), 15),
        (generate(plane, bench.rows(3_000), 600, "float64", 5), 15),
        (generate(letters, bench.rows(20_000), 16, "int64", 26), 5),
        (workloads.bundled("digits"), 5),
        (workloads.bundled("iris"), 5),
        (generate(waves, 150, 10, "float64", 0), 5),
    ]:
        yield _race(bench, task, {ScikitLearn: target})


def flights(bench):
    """ctree reads the pandas frame with its text columns. The peers get a float32 array with a
    number for each level, and the encoding is not timed. Each of the three classifiers at its
    defaults is set against the same full scikit-learn tree.
    """
    rows, measure = bench.rows(FLIGHT_COUNT), partial(time_fit, bench)
    task = workloads.flights(rows, depth=8)
    peers = rivals({ScikitLearn: 20, LightGBM: 4}, encoded(task), measure)
    yield bench.race(str(task), measure(Ctree(task)), peers)

    task = workloads.flights(rows)
    peers = rivals({ScikitLearn: 3}, encoded(task), measure)
    for kind in (ctree.ID3Classifier, ctree.C45Classifier, ctree.CARTClassifier):
        yield bench.race(kind.__name__, measure(Learner(task, kind(n_jobs=1))), peers)


def originals(bench):
    """On the flights. The peers are timed once, inside R and the JVM, with the table in memory.

    C4.5, J48 and C5.0 have their defaults: confidence 0.25 and 2 cases to a branch. "C5.0" is the
    call in R, and "C5.0 core" the part of it that its C program reports, to a tenth of a second.

    CART and rpart need 20 rows to split and 7 in a leaf, stop at depth 30, keep 5 surrogates, and
    choose the subtree with the fewest errors over 10 folds. At cp 0 those are all the stopping
    rules. At cp 0.0001 rpart also stops early, which ctree does not.
    """
    task = workloads.flights(bench.rows(FLIGHT_COUNT))

    def outside(program, *arguments):
        def measure():
            if (report := program(task, *arguments)) is None:
                return None
            wall, processor, leaves = report
            return Timing(processor if bench.cpu_time else wall, leaves)

        return measure

    c45 = Learner(task, ctree.C45Classifier(n_jobs=1))
    peers = {
        "C5.0": (10, outside(programs.c50, "call")),
        "C5.0 core": (10, outside(programs.c50, "core")),
        "J48": (100, outside(programs.j48)),
    }
    yield bench.race("C4.5 with pruning", time_fit(bench, c45), peers)

    cart = Ctree(
        workloads.flights(bench.rows(FLIGHT_COUNT), depth=30),
        min_samples_split=20,
        min_samples_leaf=7,
        missing="surrogate",
        ccp_alpha="cv",
        ccp_cost="error",
    )
    peers = {f"rpart, cp {cp}": (10, outside(programs.rpart, cp)) for cp in (0, 0.0001)}
    yield bench.race("CART with surrogates and 10-fold pruning", time_fit(bench, cart), peers)


def cross_validation(bench):
    """`ccp_alpha="cv"` grows and prunes eleven trees. scikit-learn grows one, unpruned."""
    rows = bench.rows(200_000)
    for task in (generate(clusters, rows), generate(waves, rows, dtype="float64", classes=0)):
        yield _race(bench, task, {ScikitLearn: 1}, ccp_alpha="cv")


def threads(bench):
    """ctree on two threads against itself on one, always in wall time."""

    def race(work, measure):
        one = "one thread"
        return Race(work, measure(2), {one: measure(1)}, {one: 1.6})

    def fit(task, n_jobs):
        return time_fit(bench, Ctree(task, n_jobs), wall=True)

    def predict(task, n_jobs):
        return bench.time(partial(fitted(Ctree(task, n_jobs)).predict, task.X), wall=True)

    large = generate(clusters, bench.rows(1_000_000), depth=8)
    for task in [
        large,
        generate(ledger, bench.rows(500_000), dtype="float64", classes=5),
        generate(waves, bench.rows(200_000), classes=0),
        workloads.flights(bench.rows(FLIGHT_COUNT)),
        generate(ratings, bench.rows(500_000), 25, "int64", 4, depth=8),
    ]:
        yield race(f"fit {task}", partial(fit, task))
    yield race(f"predict {large}", partial(predict, large))


def _race(bench, task, targets, **parameters):
    measure = partial(time_fit, bench)
    return bench.race(str(task), measure(Ctree(task, **parameters)), rivals(targets, task, measure))
