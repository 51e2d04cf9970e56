"""How many threads ``n_jobs`` stands for."""

import os

from ctree._parameters import is_whole, refusal

SMALL_WORK = 10_000
"""Fewer cells than this are done before a second thread could start."""
MAX_THREADS = 256


def thread_count(n_jobs: int | None, cells: int) -> int:
    """Return the most threads that work on this many cells may use."""
    if n_jobs is not None and not (is_whole(n_jobs) and n_jobs != 0):
        raise refusal("n_jobs", n_jobs, "None, a number of threads, or -1 for every core")
    if cells < SMALL_WORK:
        return 1
    cores = os.process_cpu_count() or 1
    if n_jobs is None:
        return min(cores, _allowance())
    if n_jobs < 0:
        return max(1, cores + 1 + int(n_jobs))
    return min(int(n_jobs), MAX_THREADS)


def _allowance() -> int:
    """Read OMP_NUM_THREADS, by which joblib shares the cores among its workers."""
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return (outermost.isdecimal() and int(outermost)) or MAX_THREADS
