"""What the workers can hold, and the shapes of task graph that the work is made of."""

import logging
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import batched
from typing import Any, NamedTuple
from uuid import uuid4

from dask.base import annotate, compute
from dask.delayed import Delayed, delayed
from distributed import get_client
from distributed.system import MEMORY_LIMIT

from ctree._data.messages import warn

log = logging.getLogger("ctree.dask")

FAN_IN = 8
"""The most parts that one task merges, which bounds its memory."""
# Dask lets results fill 70% of a worker's memory and ends it at 95%. Transfers need half the rest.
_TASKS_SHARE = 0.125


class Capacity(NamedTuple):
    """The cluster's size, by its smallest worker."""

    worker_bytes: int
    task_bytes: int  # what one task should stay within
    threads: int  # of all workers


def capacity() -> Capacity:
    """Ask the current client's workers. Without a client, Dask runs every task in this process."""
    try:
        workers = list(get_client().run(_limits_of, on_error="ignore").values())
    except ValueError:
        workers = []
        warn(
            "There is no Dask client, so the whole table will be held in this process's memory. "
            "Start one with dask.distributed.Client(), whose workers can spill to disk."
        )
    workers = workers or [(MEMORY_LIMIT, 1)]
    return Capacity(
        min(memory for memory, _ in workers),
        int(_TASKS_SHARE * min(memory / threads for memory, threads in workers)),
        sum(threads for _, threads in workers),
    )


def pack[Item](sized_items: Iterable[tuple[Item, float]], most: float) -> list[list[Item]]:
    """Bundle neighbouring items up to a total size. One that is larger is a bundle by itself."""
    bundles: list[list[Item]] = []
    filled = 0.0
    for item, size in sized_items:
        if not bundles or filled + size > most:
            bundles.append([])
            filled = 0.0
        bundles[-1].append(item)
        filled += size
    return bundles


def collate[Key, Item](parts: Iterable[Mapping[Key, Item]]) -> dict[Key, list[Item]]:
    """List what the parts have under each key, in their order."""
    lists = defaultdict(list)
    for part in parts:
        for key, value in part.items():
            lists[key].append(value)
    return lists


def for_each(work: Callable[..., object], parts: Iterable[Any], *settings: object) -> list[Delayed]:
    """Return a task of ``work(part, *settings)`` for every part: a task, or a list of tasks."""
    # As bytes the settings are one entry of the graph, which Dask does not search for tasks.
    parcel, name = delayed(pickle.dumps((work, settings))), f"{work.__name__}-{uuid4().hex}"
    # A list is spread over the arguments, or Dask would go through the whole graph behind it.
    return [
        delayed(_run_on_list)(parcel, *part, dask_key_name=(name, number))
        if isinstance(part, list)
        else delayed(_run)(parcel, part, dask_key_name=(name, number))
        for number, part in enumerate(parts)
    ]


def regroup(parts: Sequence[Any], bundle_count: int) -> list[list[Delayed]]:
    """Given parts that each have a piece for every bundle, return each bundle's pieces."""
    # Taken apart as soon as it is made, a part is not read back from disk for every bundle.
    with annotate(priority=1):
        return [[part[bundle] for part in parts] for bundle in range(bundle_count)]


def narrow(merge: Callable[[list[Any]], object], parts: list[Delayed]) -> list[Delayed]:
    """Merge neighbouring parts, in order, until few enough are left for one task to finish."""
    while len(parts) > FAN_IN:
        parts = for_each(merge, [list(group) for group in batched(parts, FAN_IN, strict=False)])
    return parts


def reduce(merge: Callable[[list[Any]], object], parts: list[Delayed]) -> Delayed:
    """Return the task that merges all the parts."""
    return for_each(merge, [narrow(merge, parts)])[0]


def results(*tasks: Delayed) -> tuple[Any, ...]:
    """Run some tasks, without the costly search for others to cull."""
    return tuple(compute(*tasks, optimize_graph=False))


def _run(parcel: bytes, part: object) -> object:
    work, settings = pickle.loads(parcel)
    return work(part, *settings)


def _run_on_list(parcel: bytes, *parts: object) -> object:
    return _run(parcel, list(parts))


def _limits_of(dask_worker: Any) -> tuple[int, int]:
    return dask_worker.memory_manager.memory_limit or MEMORY_LIMIT, dask_worker.state.nthreads
