# How many of a node's rows of each class are above each of the panel's cuts.
#
# Counts are by class and then by cut. Those of up to MOST_TALLIED rows fit in bytes, as *tallies*.
# A large node keeps its counts in its *record* until it is split. Then only its smaller child's
# rows are counted, and the larger child is left with the difference.
#
# A record has as many bytes as the node's rows have on the panel, and is divided among its children
# as the rows are. So it goes with the node to any thread, and no two waiting nodes share one.

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from ctree._engine.frontier cimport Task
from ctree._engine.memory cimport Arena
from ctree._engine.panel cimport Panel
from ctree._engine.partition cimport Partition
from ctree._engine.watch cimport Watch


cdef enum:
    MOST_TALLIED = 255


cdef struct Queue:
    # The rows of one class that are being tallied.
    Py_ssize_t count
    const uint8_t* rows[MOST_TALLIED]


@cython.final
cdef class Teller:
    cdef Panel panel
    cdef const uint16_t* labels  # by row of the table
    cdef Py_ssize_t class_count
    cdef Queue* queues
    cdef uint8_t* tallies
    cdef int32_t* spare_counts  # of a node whose record is too short for them
    cdef Watch watch
    cdef Arena arena

    # Gives a root its record, which lasts as long as the teller.
    cdef int open_record(self, Task* root) except -1
    # Takes up to MOST_TALLIED rows. The tallies of classes that they lack are left as they were.
    cdef int tally(self, const uint32_t* rows, Py_ssize_t count) except -1 nogil
    # Returns a node's counts, which are made unless they are in its record.
    cdef const int32_t* counts_of(self, Task* task) except NULL nogil
    # Divides a node's record among its children, once their rows are moved. If it is long enough
    # for the counts, it must hold them, as it does once the node has been polled.
    cdef int hand_down(
        self, const Task* parent, Partition partition, Task* children
    ) except -1 nogil
