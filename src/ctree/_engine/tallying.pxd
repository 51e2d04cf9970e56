# How many of a node's rows of each class are above each of the panel's cuts.
#
# Counts are by class and then by cut. Those of up to MOST_TALLIED rows fit in bytes, as *tallies*.
# A larger node's are kept in a *record* until it is split. Then only its smaller child's rows are
# counted, and the larger child is left with the difference.

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from ctree._engine.frontier cimport Task
from ctree._engine.memory cimport Arena
from ctree._engine.nodes cimport Node
from ctree._engine.panel cimport Panel
from ctree._engine.watch cimport Watch


cdef enum:
    MOST_TALLIED = 255
    MOST_RECORDS = 24


cdef struct Queue:
    # The rows of one class that are being tallied.
    Py_ssize_t count
    const uint8_t* rows[MOST_TALLIED]


cdef struct Record:
    const Node* node
    Py_ssize_t row_count  # of that node, or 0 if the record is free
    int32_t* counts


@cython.final
cdef class Teller:
    cdef Panel panel
    cdef const uint16_t* labels  # by row of the table
    cdef Py_ssize_t class_count
    cdef Queue* queues
    cdef uint8_t* tallies
    cdef Record[MOST_RECORDS] records
    cdef Py_ssize_t record_count
    cdef Watch watch
    cdef Arena arena

    # Writes the tallies of the classes that the rows have, and leaves the others as they were.
    cdef int tally(self, const uint32_t* rows, Py_ssize_t count) except -1 nogil
    # Returns a larger node's counts from its record, which is made if there is none.
    cdef const int32_t* counts_of(self, const Task* task) except NULL nogil
    # Turns a node's record, if it still has one, into those of its two children. If they are
    # more, or NULL as they will not be split, the record is only freed.
    cdef int hand_down(self, const Node* parent, const Task* children) except -1 nogil
