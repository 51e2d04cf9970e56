"""R's rpart and its sample tables, from Debian's ``r-cran-rpart`` package."""

import csv
import io
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from peers import as_numbers, is_category, observed_levels

ABSENT = "needs Debian's r-cran-rpart"
_LEFT, _NOT_PRESENT = 1, 2  # in rpart's table of levels


class Rule(NamedTuple):
    """A split or a surrogate. Side 0 is rpart's left."""

    feature: int
    cut: float | None
    low_side: int | None
    level_sides: dict[int, int] | None
    score: float  # a split's improvement, or a surrogate's agreement
    adjusted_agreement: float


@dataclass
class Node:
    row_count: int
    weight: float
    deviance: float
    rules: list[Rule]
    children: list[Node]


class Fit(NamedTuple):
    root: Node
    leaf_count: int
    answers: np.ndarray  # for the new rows: class probabilities, or one column of targets


@cache
def available():
    command = ["Rscript", "-e", "library(rpart)"]
    return bool(shutil.which("Rscript")) and not subprocess.run(command, check=False).returncode


@cache
def sample(name):
    """Return one of rpart's tables, with its factors as unordered categories."""
    command = ["Rscript", "-e", f"write.csv(rpart::{name}, row.names = FALSE)"]
    text = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    table = pd.read_csv(io.StringIO(text), keep_default_na=False, na_values="NA")
    numeric = table.select_dtypes("number")
    return table.astype({name: float if name in numeric else "category" for name in table})


def run(jobs):
    """Fit rpart for each job, whose options are its arguments: ``{"minsplit": 5}``."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        settings = [_write_tables(folder, number, job) for number, job in enumerate(jobs)]
        pd.DataFrame(settings).to_csv(folder / "jobs.csv")
        subprocess.run(["Rscript", Path(__file__).with_name("run_rpart.R")], cwd=folder, check=True)
        return [_read_fit(folder, number) for number in range(len(jobs))]


def _write_tables(folder, number, job):
    level_counts = [
        len(observed_levels(column)) * (-1 if column.cat.ordered else 1)
        if is_category(column)
        else 0
        for _, column in job.X.items()
    ]
    classes, y = ([], job.y) if job.y.dtype.kind == "f" else np.unique(job.y, return_inverse=True)
    weights = 1 if job.weights is None else job.weights
    for part, table, outcome, weight in [("train", job.X, y, weights), ("new", job.new, 0, 1)]:
        rows = pd.DataFrame(as_numbers(table, job.X)).add_prefix("x").assign(y=outcome, w=weight)
        rows.to_csv(folder / f"{number}.{part}.csv", index=False)
    return {
        "level_counts": " ".join(map(str, [*level_counts, len(classes)])),
        "arguments": ", ".join(f"{name} = {value}" for name, value in job.options.items()),
    }


def _read_fit(folder, number):
    def read(part):
        with (folder / f"{number}.{part}.csv").open(encoding="ascii") as file:
            return list(csv.DictReader(file))

    def numbers(part):
        return [[float(cell) for cell in list(row.values())[1:]] for row in read(part)]

    def next_node():
        row = next(nodes)
        is_leaf = row["var"] == "<leaf>"
        rule_count = 0 if is_leaf else 1 + int(row["nsurrogate"])
        rules = [_rule(next(tests), levels) for _ in range(rule_count)]
        children = [] if is_leaf else [next_node(), next_node()]
        return Node(int(row["n"]), float(row["wt"]), float(row["dev"]), rules, children)

    rows = read("nodes")
    nodes, tests, levels = iter(rows), iter(read("tests")), numbers("levels")
    return Fit(next_node(), (len(rows) + 1) // 2, np.array(numbers("answers")))


def _rule(row, levels):
    feature, level_count, index = int(row["var"][1:]), int(row["ncat"]), float(row["index"])
    scores = float(row["improve"]), float(row["adj"])
    if abs(level_count) == 1:
        return Rule(feature, index, int(level_count > 0), None, *scores)
    ways = enumerate(levels[int(index) - 1][:level_count])
    sides = {level: int(way != _LEFT) for level, way in ways if way != _NOT_PRESENT}
    return Rule(feature, None, None, sides, *scores)
