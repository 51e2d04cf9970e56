# A tree as a few narrow arrays, in which a step down needs no branch.
#
# The arrays are indexed by *spot*. The root is at 0, siblings are side by side, and families
# follow each other depth first, so that a small subtree lies in a few cache lines. A row's next
# spot is the first child, plus 1 if its cell is above the threshold, plus a *leap* that is looked
# up for gaps and levels.
#
# A leaf is its own first child. So is a node's *waiting* spot, `count` after its own, to which the
# rows leap that have no child to go to, or whose child only the full routing rule can find.

cimport cython
from libc.math cimport isnan
from libc.stdint cimport INT32_MAX, int32_t, uint32_t, uint64_t

from ctree._engine.memory cimport Stack
from ctree._engine.nodes cimport LinkedTree, Node


# A cell's *code* is its entry in a table of leaps.
cdef enum:
    GAP
    NUMBER  # known, but not a level
    FIRST_LEVEL


cdef inline uint32_t code_of(double value, bint may_be_level) noexcept nogil:
    if may_be_level and 0 <= value < INT32_MAX and value == <int32_t>value:
        return FIRST_LEVEL + <uint32_t>value
    return GAP if isnan(value) else NUMBER


# The most that a tree's splits ask of one column.
cdef enum Demand:
    NUMBERS
    FLAGS  # levels, with 0 to the first child and 1 to the second: of booleans, a threshold
    ANY_LEVELS


cdef struct LeapTable:
    double threshold  # infinite for a split by levels
    uint32_t start  # in `leaps`
    uint32_t last_code  # which stands for all higher ones too


# A spot's first child, and the offset of its cell in a row. Loads limit the rate of steps, and
# one word is one load.
ctypedef uint64_t Link


cdef inline size_t first_child_of(Link link) noexcept nogil:
    return link >> 32


cdef inline size_t offset_of(Link link) noexcept nogil:
    return <uint32_t>link


@cython.final
cdef class PackedTree:
    cdef LinkedTree linked
    cdef size_t count  # of nodes; there are twice as many spots
    cdef double mean_depth  # of the training rows
    cdef Demand* demands  # by column
    cdef double* uses  # by column: how many times a training row was tested on it, on average

    cdef uint32_t* numbers  # in the Tree
    cdef uint32_t* first_children
    cdef uint32_t* columns
    # For *plain* steps, in which a number above the threshold goes to the second child.
    cdef double* thresholds  # infinite at a leaf
    cdef float* float32_thresholds  # which part the float32 values in the same way
    cdef uint32_t* gap_leaps
    # For all others.
    cdef LeapTable* tables
    cdef Stack leaps

    cdef list last_offsets
    cdef object last_links

    # Returns an array of every spot's Link, given each column's offset in bytes.
    cdef object links(self, list offsets)


cdef inline const Node* node_at(PackedTree packed, size_t spot) noexcept nogil:
    return &packed.linked.nodes[packed.linked.places[packed.numbers[spot]]]
