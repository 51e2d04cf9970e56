"""Give each thread of a team its scratch memory, and its share of a node's columns."""

cimport cython

from ctree._engine.dataset cimport Dataset
from ctree._engine.sample cimport has_keys
from ctree._engine.sifting cimport Sieve


@cython.final
cdef class Hand:
    """One thread's scratch memory."""

    def __cinit__(self, Dataset dataset, Py_ssize_t most_rows, check):
        self.arena, self.watch = Arena(), Watch(check)
        self.spare = <uint64_t*>self.arena.reserve_large(
            (2 * most_rows + dataset.most_branches + 1) * sizeof(uint64_t)
        )
        self.searcher = Searcher(dataset.most_values, dataset.width, most_rows)
        if has_keys(&dataset.root):
            self.searcher.sieve = Sieve(dataset.width, most_rows)
            self.searcher.sieve.pairs = self.spare


@cython.final
cdef class Crew:
    """The threads that work on one builder's nodes, of up to ``most_rows`` rows."""

    def __cinit__(self, Dataset dataset, Py_ssize_t most_rows, team, Py_ssize_t threads):
        self.team = team
        self.hands = [Hand(dataset, most_rows, team.check) for _ in range(threads)]
        self.hand, self.has_help = self.hands[0], threads > 1

    cdef int work_together(self, Errand errand) except -1 with gil:
        self.errand = errand
        self.team.run(self._work_share, errand.count)
        return 0

    def _work_share(self, Py_ssize_t member):
        cdef Hand hand = self.hands[member]
        cdef Py_ssize_t step = len(self.hands)
        with nogil:
            work_through(hand, self.errand, member, step)
