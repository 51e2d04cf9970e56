cimport cython

from ctree._engine.sample cimport Attribute
from ctree._engine.transcribing cimport Extent


cdef struct Terms:
    Py_ssize_t row_count
    Py_ssize_t class_count
    # Of three groups, the search of levels finds the best split only if it is to be in two, and if
    # no side can be too small. So only then may a column of two levels have gaps.
    bint allows_level_gaps
    bint is_forced  # to seat every column that can be, whether that pays or not
    # What a node's search costs, counted in bands of two classes.
    double band_cost
    double empty_list_cost


@cython.final
cdef class Bid:
    cdef readonly Py_ssize_t column
    cdef readonly Py_ssize_t cut_count
    cdef Py_ssize_t lane
    cdef Extent extent
    cdef double worth  # what its list would cost


cdef Terms terms_of(recipe, Py_ssize_t row_count, Py_ssize_t class_count, bint is_forced) except *
# Returns the bids that, by some of the rows, are worth a lane. Those with the most cuts are first.
cdef list take_bids(const Attribute* attributes, Py_ssize_t column_count, Terms terms, check)
# Gives a bid its column's extent, and says if it then stands: if those cuts are all of its splits.
cdef bint revise(Bid bid, Extent extent, const Attribute* attribute, Terms terms) noexcept
# Returns the bids that together save the most, in that order, or none if that is too little.
cdef list worth_seating(list bids, double overhead, Terms terms)


cdef inline Py_ssize_t value_count_of(Bid bid) noexcept:
    return bid.extent.highest - bid.extent.lowest + 1


cdef inline Py_ssize_t count_cuts(Bid bid, bint wraps_gaps) noexcept:
    """Count a column's cuts with any gaps above them, or else with the gaps wrapped to below.

    The cut that parts the gaps from all the values is among the former.
    """
    cdef Py_ssize_t between_values = value_count_of(bid) - 1
    if not bid.extent.has_gaps:
        return 0 if wraps_gaps else between_values
    return between_values if wraps_gaps else between_values + 1
