"""A fit's peak memory, and how its time grows with the rows. Needs Linux with glibc."""

import ctypes
import gc
import math
import re
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import ctree
from benchmarks import workloads
from benchmarks.learners import Ctree, Learner
from benchmarks.reporting import verdict
from benchmarks.timing import Timing
from benchmarks.workloads import FLIGHT_COUNT, generate, ledger, waves, with_gaps, with_weights

BYTES_PER_CELL, BYTES_PER_ROW = 8, 64


@dataclass
class Footprint:
    work: str
    rows: int
    ours: Timing
    peak_bytes: int
    allowed_bytes: int
    growth: float | None = None

    def lines(self):
        yield {
            "Work": self.work,
            "ctree": str(self.ours),
            "Peak": f"{self.peak_bytes / 1e6:,.1f} MB",
            "Allowed": f"{self.allowed_bytes / 1e6:,.1f} MB",
            "Met": verdict(self.peak_bytes <= self.allowed_bytes),
            "Growth": f"{self.growth:.2f}" if self.growth else "",
            "Within n log n": verdict(self.growth <= 1) if self.growth else "",
        }


def memory(bench):
    """Each fit runs once, in a new process. Its peak is the rise in resident memory, less the
    finished tree; allowed are 8 bytes a cell and 64 a row. Growth is the time over n log n,
    relative to the line above, so 1 is exactly n log n.
    """

    def footprint(make_task, rows, make_learner=Ctree):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            arguments = make_task, bench.rows(rows), make_learner, bench.cpu_time
            return process.submit(_measure, *arguments).result()

    def pace(fit):
        return fit.ours.seconds / (fit.rows * math.log(fit.rows))

    for depth in (8, None):
        smaller = None
        for rows in (100_000, 1_000_000, 10_000_000):
            fit = footprint(partial(generate, waves, depth=depth), rows)
            fit.growth = smaller and pace(fit) / pace(smaller)
            yield (smaller := fit)
    yield footprint(partial(generate, ledger, dtype="float64", classes=0), 1_000_000)
    yield footprint(partial(generate, waves, columns=10, classes=0), 1_000_000)
    yield footprint(_untidy, 1_000_000)
    yield footprint(_untidy, 200_000, _c45)
    yield footprint(workloads.flights, FLIGHT_COUNT)


def _untidy(rows):
    return with_weights(with_gaps(generate(ledger, rows, dtype="float64", classes=5)))


def _c45(task):
    return Learner(task, ctree.C45Classifier(n_jobs=1))


def _measure(make_task, rows, make_learner, cpu_time):
    make_learner(make_task(100)).fit()  # so that modules loaded on first use are not counted
    learner = make_learner(task := make_task(rows))
    clock = time.process_time if cpu_time else time.perf_counter
    before, start = _reset_peak(), clock()
    learner.fit()
    seconds, peak = clock() - start, _resident("VmHWM")
    tree_bytes = sum(getattr(learner.model.tree_, name).nbytes for name in ctree.tree.ARRAY_NAMES)
    return Footprint(
        work=f"{type(learner.model).__name__}: {task}",
        rows=rows,
        ours=Timing(seconds, learner.leaves()),
        peak_bytes=peak - before - tree_bytes,
        allowed_bytes=rows * (BYTES_PER_CELL * task.X.shape[1] + BYTES_PER_ROW),
    )


def _reset_peak():
    """Hand freed memory back, or the fit would reuse it unseen, and restart the kernel's peak."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5", encoding="ascii")
    return _resident("VmRSS")


def _resident(field):
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return 1024 * int(re.search(rf"{field}:\s*(\d+) kB", status)[1])
