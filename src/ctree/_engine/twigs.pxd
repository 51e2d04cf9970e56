# A *twig* is the subtree below a node of so few rows that any set of them is the bits of a byte.
#
# Most splits of a full tree are that small, and setting a column up for a search or a move costs
# far more than its rows do. So a twig reads the lists once, for the ways in which they divide its
# rows. Of the cuts that divide them alike, only the first is kept, since it wins the tie. The
# twig's nodes, its *shoots*, choose among those divisions and hand them down, and move no list.

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t

from ctree._engine.frontier cimport Task
from ctree._engine.marking cimport Marker
from ctree._engine.memory cimport Arena
from ctree._engine.panel cimport Panel
from ctree._engine.sample cimport Sample
from ctree._engine.splitter cimport Splitter


cdef enum:
    MOST_TWIG_ROWS = 8
    SET_COUNT = 1 << MOST_TWIG_ROWS

ctypedef int32_t RowSet  # a bit for each position in the twig's first sample

cdef uint8_t[SET_COUNT] FIRST_POSITIONS  # by set of rows


cdef struct Division:
    int32_t column
    RowSet low  # the rows that take branch 0


cdef struct Shoot:
    RowSet rows
    Py_ssize_t division_count
    Division[SET_COUNT >> 1] divisions  # by column and then by cut, with one place to spare


@cython.final
cdef class Twig:
    cdef Splitter splitter
    cdef Panel panel  # or None
    cdef Marker marker
    cdef Arena arena

    # The first sample's. The shoots take turns in its memory, and overwrite all but its lists.
    cdef Py_ssize_t count
    cdef uint32_t[MOST_TWIG_ROWS] rows
    cdef double[MOST_TWIG_ROWS] weights

    # By *key side*: the side of a division that lacks its shoot's last row.
    cdef uint8_t[SET_COUNT] listed_by  # the rows of the last shoot that listed the division
    cdef double* statistics

    cdef uint32_t[MOST_TWIG_ROWS] full_list  # scratch
    cdef uint8_t* rows_above  # by cut of the panel

    # Says if a sample can be a twig, and if so makes its first shoot.
    cdef bint start(self, const Sample* sample, Shoot* shoot) noexcept nogil
    # Returns the rows of branch 0, or none, and gives the task its split and the node its test.
    cdef RowSet find_split(self, Task* task, const Shoot* shoot, Arena tree_arena) except -1 nogil
    # Leaves only some of the twig's rows in the sample.
    cdef void gather(self, RowSet rows, Sample* sample) noexcept nogil
    # Makes the shoot of some of a parent's rows, once they are gathered in the sample.
    cdef void sprout(
        self, const Shoot* parent, RowSet rows, const Sample* sample, Shoot* shoot
    ) noexcept nogil
