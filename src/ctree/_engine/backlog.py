"""Deal a tree's waiting subtrees out to threads as they fall idle."""

from queue import Empty, SimpleQueue

from ctree._engine.builder import Builder
from ctree._engine.frontier import Offshoot
from ctree._engine.handover import take_over
from ctree._engine.team import Team

# Subtrees differ in depth, so threads need several each to finish at about the same time.
_SUBTREES_PER_THREAD = 12


class Backlog:
    """The subtrees that are yet to be grown. A large one comes back as its children."""

    def __init__(self, subtrees: list[Offshoot], team: Team) -> None:
        sizes = [subtree.row_count for subtree in subtrees]
        self.most_rows = max(sizes, default=0)
        self._rows_grown_whole = sum(sizes) // (_SUBTREES_PER_THREAD * team.size)
        self._team = team
        self._waiting: SimpleQueue[Offshoot | None] = SimpleQueue()  # None once all are grown
        self._unfinished: set[Offshoot] = set()
        self._add(subtrees)

    def __bool__(self) -> bool:
        return bool(self._unfinished)

    def work_off(self, builder: Builder) -> None:
        """Grow subtrees with one thread's builder, until no thread has any left."""
        while (subtree := self._next()) is not None:
            self._add(take_over(builder, subtree, self._rows_grown_whole))
            self._unfinished.remove(subtree)
            if not self._unfinished:
                break
        self._waiting.put(None)

    def _add(self, subtrees: list[Offshoot]) -> None:
        self._unfinished.update(subtrees)
        for subtree in sorted(subtrees, key=lambda each: -each.row_count):
            self._waiting.put(subtree)

    def _next(self) -> Offshoot | None:
        while True:
            self._team.check()
            try:
                return self._waiting.get(timeout=0.05)
            except Empty:
                continue
