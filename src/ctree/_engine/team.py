"""Share work among Python threads, each of which runs kernels without the GIL."""

from _thread import start_new_thread
from collections.abc import Callable
from contextlib import suppress
from threading import RLock, get_ident

_Work = Callable[[int], object]


class _StoppedError(Exception):
    """Ends a member's work because another's failed."""


class Team:
    """The calling thread and ``size - 1`` others, which live only as long as one piece of work.

    No pool outlives a call, so a fork has nothing to inherit.
    """

    def __init__(self, size: int) -> None:
        self.size = max(size, 1)
        self.report: Callable[[], None] | None = None
        self._leader = get_ident()
        self._errors: list[BaseException] = []

    def check(self) -> None:
        """Stop if another member failed, and report progress. Being Python, it lets Ctrl-C in."""
        if self._errors:
            raise _StoppedError
        if self.report is not None and get_ident() == self._leader:
            self.report()

    def run(self, work: _Work, pieces: int) -> None:
        """Call ``work`` with each member's number, all at once, and raise the first error.

        No more members take part than the work has pieces. The caller does the share of any whose
        thread has not begun by the time its own is done.
        """
        # Ctrl-C must not leave a thread working on freed memory. So a member works only while it
        # holds its gate, and the caller leaves only when it holds them all.
        gates = {member: RLock() for member in range(1, min(self.size, pieces))}
        undone = set(gates)
        try:
            for member, gate in gates.items():
                # Thread.start would wait for ever for a thread that starts with no memory left.
                with suppress(RuntimeError):
                    start_new_thread(self._guard, (work, member, gate, undone))
            work(0)
            for member, gate in gates.items():
                while not gate.acquire(timeout=0.05):
                    self.check()
                if member in undone:
                    work(member)
        except BaseException as error:
            self._errors.append(error)
        while gates:
            try:
                gates[len(gates)].acquire()
                gates.popitem()
            except BaseException as error:
                self._errors.append(error)
        if self._errors:
            # Held here, the error's frames would keep the failed work's memory in a cycle.
            del self._errors[1:]
            raise self._errors.pop()

    def share(self, count: int, member: int) -> tuple[int, int]:
        """Return the start and end of a member's part of a range."""
        members = min(self.size, count) or 1
        return count * member // members, count * (member + 1) // members

    def _guard(self, work: _Work, member: int, gate: RLock, undone: set[int]) -> None:
        if not gate.acquire(blocking=False):
            return
        try:
            undone.remove(member)
            work(member)
        except BaseException as error:
            self._errors.append(error)
        finally:
            gate.release()
