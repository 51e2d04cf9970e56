cimport cython
from libc.stdint cimport uint32_t

from ctree._engine.blocks cimport BLOCK_ROWS, Block
from ctree._engine.packed cimport Link, PackedTree


cdef enum:
    LANES = 12  # rows at once: enough to keep the processor busy while each waits for its step


cdef struct Position:
    uint32_t row  # in the block
    uint32_t spot


@cython.final
cdef class Lockstep:
    cdef PackedTree tree
    cdef Block block
    cdef const Link[::1] links
    cdef int first_round, later_round  # their steps
    cdef bint expects_gaps

    cdef Position[BLOCK_ROWS + LANES] moving  # with room to fill the last lanes
    cdef Py_ssize_t moving_count  # at the start of this round
    cdef Py_ssize_t kept_count  # for the next round, so far

    cdef const char* ahead  # the next byte to read ahead
    cdef Py_ssize_t pace  # the bytes from one such read to the next; 0 for none

    cdef uint32_t[BLOCK_ROWS] ends  # the spot of each of the block's rows
    cdef unsigned char* divided  # marks the block's rows that divide at their ends

    # Takes up to BLOCK_ROWS rows as far as they go. `divided` may be NULL if no node blends.
    cdef void descend(
        self, Py_ssize_t first_row, Py_ssize_t count, unsigned char* divided
    ) noexcept nogil
