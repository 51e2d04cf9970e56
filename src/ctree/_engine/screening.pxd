# Screens: loops that bound the gain of the cut after each of a stretch of sorted rows.
#
# They have no branches to guess and never look at a value, so they do not know a real cut from one
# between equal values. They differ by what the rows carry.

from libc.stdint cimport uint32_t, uint64_t

from ctree._engine.impurity cimport Measure
from ctree._engine.judging cimport Whole
from ctree._engine.memory cimport Arena
from ctree._engine.sample cimport Sample


cdef enum:
    LONGEST_STRETCH = 4096
    MOST_LANES = 4  # in one list each step waits for the last, so several are screened side by side
    MOST_CLASSES_IN_LANES = 250


cdef enum Method:
    BY_DEVIATION  # one component
    BY_DEVIATIONS  # many classes, weighted
    BY_TERMS  # very many classes, weighted, by entropy: keeps the gain itself up to date
    BY_COUNTS  # classes, unweighted: looks the gain itself up in the measure's table


cdef struct Lane:
    const uint32_t* entries  # where a stretch starts
    double* promises  # of the cut after each, MOST_LANES apart: see `promise_at`
    double peak  # the highest of them


cdef struct FourLanes:
    Lane[MOST_LANES] lanes


cdef struct Screen:
    Method method
    Py_ssize_t count
    const Measure* measure
    const Whole* whole
    const double* before  # the low side at the start of the stretch

    FourLanes four  # whose promises are interleaved, so that one register addresses them all
    Lane kept  # the stretch that is being searched; a glance leaves its favourite here, screened
    double* spare_promises  # where the four lanes write once the kept one has taken theirs

    # By row of the stretch. Without weights these depend only on the row's number, so all columns
    # of a node share them, and no division is left in the loop. Counts have one for each side.
    double* factors

    # By class.
    double* class_weights
    uint64_t* counts  # rows on the low side; above, those on the high side less one
    uint64_t* start_counts
    double low_terms
    double high_terms


cdef inline double* promise_at(double* promises, Py_ssize_t index) noexcept nogil:
    return promises + index * MOST_LANES


cdef inline void place_lanes(Screen* screen, double* promises) noexcept nogil:
    cdef Py_ssize_t lane
    for lane in range(MOST_LANES):
        screen.four.lanes[lane].promises = promises + lane


cdef inline void renew_lanes(Screen* screen) noexcept nogil:
    """Give the four lanes other memory, so that what they have just promised can be kept."""
    cdef double* used = screen.four.lanes[0].promises
    place_lanes(screen, screen.spare_promises)
    screen.spare_promises = used


cdef inline bint has_screened(
    const Screen* screen, const uint32_t* entries, Py_ssize_t count
) noexcept nogil:
    """Say if the kept lane holds a glance's promises for this very stretch."""
    return screen.kept.entries == entries and screen.count == count


cdef inline void forget_glance(Screen* screen) noexcept nogil:
    """Must follow each use of the kept lane, since lists change but their addresses do not."""
    screen.kept.entries = NULL


cdef int equip_screen(
    Screen* screen, Arena arena, Py_ssize_t most_rows, Py_ssize_t most_classes
) except -1 nogil
# Gets ready for any number of stretches of `count` rows that start from the same low side.
cdef void prepare_screen(
    Screen* screen, const Measure* measure, const Whole* whole, const double* before,
    const Sample* sample, Py_ssize_t count,
) noexcept nogil
cdef void run_screen(const Screen* screen, const Sample* sample, Lane* lane) noexcept nogil
# Only for a sample that has ranks, no weights, and at most MOST_CLASSES_IN_LANES classes.
cdef void run_four_lanes(Screen* screen, const Sample* sample) noexcept nogil
# Withdraws the promises between equal ranks.
cdef void drop_ties(const Screen* screen, Lane* lane) noexcept nogil
