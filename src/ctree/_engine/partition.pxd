# The plan by which a node's rows are handed down to its children.

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t

from ctree._engine.judging cimport Candidate
from ctree._engine.memory cimport Arena
from ctree._engine.nodes cimport Test
from ctree._engine.sample cimport Attribute, Sample


cdef struct Branch:
    # In the parent's rows once grouped by branch, this one's are `count` from `start`.
    Py_ssize_t start
    Py_ssize_t count
    # Rows that lack the tested value may be divided among the branches, after their own.
    Py_ssize_t divided_count
    double share
    bint is_open  # a leaf needs no lists
    const Sample* sample  # where the child is to be written; it may overlap the parent


@cython.final
cdef class Partition:
    cdef Sample parent
    cdef int32_t* branch_at  # by position: a branch, or BLEND for a row that is divided
    cdef uint32_t* destinations  # by position: where the row is once grouped, divided rows last
    cdef Branch* branches  # one more than there are, for the divided rows
    cdef Py_ssize_t branch_count
    # The children to write now. All at once, those with divided rows could dwarf the parent.
    cdef Py_ssize_t first
    cdef Py_ssize_t last
    cdef Py_ssize_t front  # of two branches that halve the parent in place, the first; or -1
    # If there is a front, these stand in for the destinations, whose memory `drops` shares.
    cdef uint32_t* front_sources  # the positions of its rows
    cdef uint32_t* back_sources  # further on in the same memory
    cdef uint8_t* is_back  # by position
    cdef uint32_t* drops  # by position: how much lower the row's is in its child
    cdef int32_t* branch_of_code
    cdef Arena arena

    # The steps, in order. The caller then sets each child's sample, and moves the rows.
    cdef void assign(
        self, const Sample* parent, const Attribute* attribute, const Test* test,
        const Candidate* split, int32_t missing_branch,
    ) noexcept nogil
    cdef void plan(
        self, Py_ssize_t branch_count, Py_ssize_t first, double negligible_share
    ) noexcept nogil
    # Fills `is_back` and `drops`, which only sorted and sparse lists need.
    cdef void plan_drops(self) noexcept nogil
    # Replaces `assign` and `plan`: plans one child, of the marked rows, and keeps the parent.
    cdef void plan_copy(self, const Sample* parent, const unsigned char* is_kept) noexcept nogil


cdef inline Py_ssize_t size_of(const Branch* branch) noexcept nogil:
    return branch.count + branch.divided_count
