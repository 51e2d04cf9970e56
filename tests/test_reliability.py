"""Imports, interruptions, memory, threads and forks. Most of these need a process of their own."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent
from unittest.mock import Mock

import pytest

from ctree._engine import team
from ctree._engine.team import Team
from models import assert_same_tree, each_estimator, table_for

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PRELUDE = """
import os, sys
import numpy as np
import ctree

KINDS = ctree.ID3Classifier, ctree.C45Classifier, ctree.CARTClassifier, ctree.CARTRegressor
random = np.random.default_rng(0)

def bytes_in_use(resident):
    with open("/proc/self/statm", encoding="ascii") as pages:
        return int(pages.read().split()[resident]) * os.sysconf("SC_PAGE_SIZE")

def outcome(model, X, y):
    "Refit a model, and say how that ended and whether the model is as it was."
    before = dict(vars(model))
    try:
        model.fit(X, y)
    except (KeyboardInterrupt, MemoryError) as error:
        name = "MemoryError" if isinstance(error, MemoryError) else "KeyboardInterrupt"
        return name if vars(model).keys() == before.keys() and all(
            vars(model)[key] is value for key, value in before.items()
        ) else "changed"
    return "fitted"
"""


def words_printed_by(script):
    command = [sys.executable, "-c", PRELUDE + dedent(script)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_importing_fitting_and_predicting_load_no_other_library():
    loaded = words_printed_by("""
        table = {"word": ["a", "b", None, "a"] * 5, "number": [1.5, None, 3, 4] * 5}
        for model in *(kind() for kind in KINDS), ctree.CARTClassifier(ccp_alpha="cv"):
            for X in table, random.random((20, 3)):
                model.fit(X, [0, 1] * 10).pruned(X, [0, 1] * 10).score(X, [0, 1] * 10)
        print(*sys.modules)
    """)
    heavy = "sklearn scipy pandas polars pyarrow narwhals dask matplotlib sqlglot tabulate tqdm"
    assert "ctree" in loaded
    assert set(heavy.split()) & set(loaded) == set()


def test_without_scikit_learn_the_unfitted_error_has_the_same_bases():
    assert words_printed_by("""
        try:
            ctree.C45Classifier().predict([[1]])
        except ValueError as error:
            print(type(error).__name__, isinstance(error, AttributeError), "sklearn" in sys.modules)
    """) == ["NotFittedError", "True", "False"]


@pytest.mark.parametrize("options", ["n_jobs=1", "n_jobs=2", "ccp_alpha='cv', verbose=True"])
def test_ctrl_c_stops_a_fit_and_leaves_the_model_as_it_was(options):
    # Each split of alternating labels peels off one row, so this fit would take hours.
    assert words_printed_by(f"""
        import signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = ctree.CARTClassifier({options}).fit([[0], [1]] * 9, ["a", "b"] * 9)
        rows = np.arange(1_000_000)
        threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
        print(outcome(model, np.column_stack([rows, rows]), rows % 2), *model.predict([[1]]))
    """) == ["KeyboardInterrupt", "b"]


def test_ctrl_c_while_a_thread_starts_still_waits_for_it(monkeypatch):
    # A thread left at work would go on in memory that the failed fit has freed.
    start, begun, finished = team.start_new_thread, threading.Event(), []

    def interrupted_start(*arguments):
        start(*arguments)
        begun.wait()
        raise KeyboardInterrupt

    def work(member):
        begun.set()
        time.sleep(0.1)
        finished.append(member)

    monkeypatch.setattr(team, "start_new_thread", interrupted_start)
    with pytest.raises(KeyboardInterrupt):
        Team(2).run(work, 2)
    assert finished == [1]


@pytest.mark.parametrize("failure", [None, RuntimeError], ids=["dies at once", "cannot start"])
def test_the_caller_does_the_work_of_threads_that_never_run(failure, monkeypatch):
    done = []
    monkeypatch.setattr(team, "start_new_thread", Mock(side_effect=failure))
    Team(3).run(done.append, 3)
    assert done == [0, 1, 2]


@linux_only
@pytest.mark.no_sanitizer
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_running_out_of_memory_raises_and_leaves_the_model_as_it_was(n_jobs):
    outcomes = words_printed_by(f"""
        import resource
        X, y = random.random((200_000, 8)), random.integers(0, 2, 200_000)
        _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
        for kind in KINDS:
            model = kind(max_depth=6, n_jobs={n_jobs}).fit(X[:50], y[:50])
            for spare in 1, 3, 6, 12, 24, 4000:
                resource.setrlimit(resource.RLIMIT_AS, (bytes_in_use(0) + (spare << 20), ceiling))
                print(outcome(model, X, y))
    """)
    assert set(outcomes) == {"MemoryError", "fitted"}
    assert outcomes[-1] == "fitted"


@linux_only
@pytest.mark.no_sanitizer
def test_a_thousand_fits_do_not_grow_the_process():
    (growth,) = words_printed_by("""
        X = {"word": random.choice(["a", "b", "c", None], 300), "number": random.random(300)}
        y = random.integers(0, 3, 300)
        pruning = ctree.CARTClassifier(ccp_alpha="cv", cv=2, missing="surrogate")
        models = [*(kind(max_depth=6) for kind in KINDS), pruning]

        def size_after(rounds):
            for model in models * rounds:
                model.fit(X, y).pruned(X, y).predict(X)
            return bytes_in_use(resident=1)

        warm = size_after(40)
        print(size_after(200) - warm)
    """)
    assert int(growth) < 500_000


@each_estimator
def test_one_model_predicts_from_many_threads(kind):
    X, y = table_for(kind, row_count=2000)
    expected, fresh = kind(max_depth=6).fit(X, y).predict(X), kind(max_depth=6).fit(X, y)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(fresh.predict, [X[start:] for start in range(32)]))
    for start, answer in enumerate(answers):
        assert (answer == expected[start:]).all()


@each_estimator
def test_fits_run_side_by_side(kind):
    def fit(table):
        return kind(max_depth=6).fit(*table)

    tables = [table_for(kind, seed, row_count=3000) for seed in range(8)]
    with ThreadPoolExecutor(8) as pool:
        for model, table in zip(pool.map(fit, tables), tables, strict=True):
            assert_same_tree(model, fit(table))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threaded_work_goes_on_after_a_fork():
    assert words_printed_by("""
        X = random.random((100_000, 4))
        y = X.sum(axis=1) > 2

        def predictions():
            return ctree.CARTClassifier(max_depth=6, n_jobs=2).fit(X, y).predict(X)

        expected = predictions()
        if os.fork() == 0:
            os._exit(7 if (predictions() == expected).all() else 1)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """) == ["7"]
