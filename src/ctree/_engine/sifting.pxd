# Searching a keyed column without sorting it.
#
# The node's rows are counted into bins. A bin is a block of the sorted list that was never made, so
# the bounds that let a scan step over a block apply to it. Only the rows of the bins that may hold
# a winner are sorted, and then every cut of them is tried. A pile has no cut inside, so one of its
# rows, the *delegate*, is sorted in place of all.

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ctree._engine.binning cimport Bins
from ctree._engine.counting cimport Counter, Table
from ctree._engine.judging cimport Whole
from ctree._engine.memory cimport Arena
from ctree._engine.sample cimport Attribute, Sample
from ctree._engine.scanning cimport Run, Scan, SortedRows


@cython.final
cdef class Sieve:
    cdef Counter counter
    cdef Bins bins
    cdef double* numbers  # 0, 1, 2, ...: the bins' values in a table
    cdef Py_ssize_t most_bins
    cdef uint32_t* positions  # of the rows that are kept
    cdef uint64_t* pairs  # two for each row, lent by the owner
    cdef Arena arena

    # Of the bins that have rows.
    cdef const Table* table
    cdef double* prefixes  # the statistics of all before each, and then of all
    cdef double* bounds
    cdef Run* runs
    cdef uint8_t* is_kept  # by code
    cdef Py_ssize_t pile  # its place in the table, or -1
    cdef double* before_delegate  # the statistics of the lower rows and the rest of the pile

    cdef double floor  # a gain that the column is sure to reach
    cdef double ceiling  # and one that it cannot pass

    # The steps, in order. `count` returns the statistics of the gaps.
    cdef const double* count(
        self, const Scan* scan, const Attribute* attribute, const Sample* sample,
        const uint32_t* keys,
    ) noexcept nogil
    # Raises the scan's bar to just under the floor.
    cdef void bound(self, Scan* scan, const double* gaps) noexcept nogil
    # Returns the rows that may clear the scan's bar.
    cdef SortedRows sift(
        self, const Scan* scan, const Attribute* attribute, const Sample* sample,
        const uint32_t* keys,
    ) noexcept nogil
