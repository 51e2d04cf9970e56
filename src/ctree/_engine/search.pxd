cimport cython
from libc.stdint cimport uint32_t

from ctree._engine.counting cimport Counter, Table
from ctree._engine.judging cimport Candidate, Judge, Whole
from ctree._engine.levels cimport Grouping
from ctree._engine.memory cimport Arena
from ctree._engine.nodes cimport Node, Shape
from ctree._engine.sample cimport Attribute, Sample
from ctree._engine.scanning cimport Scan
from ctree._engine.sifting cimport Sieve


@cython.final
cdef class Searcher:
    cdef Counter counter
    cdef Sieve sieve  # None if no column is keyed
    cdef Scan scan
    cdef Whole known
    cdef Whole sifted  # what the last keyed column was bounded on
    cdef Grouping grouping
    cdef double* gaps
    cdef double* pile
    cdef Arena arena

    # Leaves in the sieve the floor and ceiling of a keyed column's gain.
    cdef const double* bound_column(
        self, const Judge* judge, const Attribute* attribute, const Sample* sample,
        const uint32_t* keys, double bar,
    ) noexcept nogil

    # Both find a column's best split. They may overlook any that gains no more than `bar`.
    cdef void search_column(
        self, const Judge* judge, const Attribute* attribute, const Sample* sample,
        const uint32_t* entries, double bar, Candidate* best,
    ) noexcept nogil
    cdef void search_table(
        self, const Judge* judge, Shape shape, const Table* table, double bar, Candidate* best
    ) noexcept nogil

    # Gives a node the winning split as its test; see attaching.pxd.
    # A split by levels needs its column's table again, since candidates do not keep their subsets.
    cdef int write_split(
        self, Node* node, const Judge* judge, Py_ssize_t column, Shape shape, const Table* table,
        Candidate* best, Arena arena,
    ) except -1 nogil
