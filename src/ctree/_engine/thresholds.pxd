from libc.float cimport DBL_EPSILON
from libc.math cimport fabs, isfinite

from ctree._engine.counting cimport Table
from ctree._engine.judging cimport Candidate, Whole
from ctree._engine.scanning cimport Scan, SortedRows


cdef struct Ascending:
    # A column's known values at a node, in one of two forms. The other is NULL.
    const Table* table
    const SortedRows* rows
    const double* gaps  # the statistics of the other rows
    bint is_list  # the rows are a sample's whole sorted list, which stays as it is until the split


cdef void search_threshold(
    Scan* scan, Whole whole, const Ascending* column, double bar, Candidate* best
) noexcept nogil


cdef inline double midpoint(double low, double high) noexcept nogil:
    """Return a threshold t with low <= t < high, halfway where there is such a number."""
    cdef double middle = (low + high) / 2
    if not isfinite(middle):
        middle = low / 2 + high / 2
    return middle if low <= middle < high else low


cdef inline double threshold_between(double low, double high, bint rounds_up) noexcept nogil:
    """C4.5 will lower it to a training value, and one that is halfway must not fall just above."""
    cdef double middle = midpoint(low, high)
    cdef double raised = middle + 4 * DBL_EPSILON * max(fabs(low), fabs(high))
    return raised if rounds_up and raised < high else middle
