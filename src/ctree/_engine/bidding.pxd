cimport cython

from ctree._engine.sample cimport Attribute
from ctree._engine.transcribing cimport Extent


cdef struct Terms:
    Py_ssize_t row_count
    Py_ssize_t class_count
    bint multiway
    bint is_forced  # to seat every column that can be, whether that pays or not


@cython.final
cdef class Bid:
    cdef readonly Py_ssize_t column
    cdef readonly Py_ssize_t cut_count
    cdef Py_ssize_t lane
    cdef Extent extent
    cdef double worth  # what its list would cost


# Returns the bids that, by some of the rows, are worth a lane. Those with the most cuts are first.
cdef list take_bids(const Attribute* attributes, Py_ssize_t column_count, Terms terms, check)
# Notes a column's values and cuts, and says if it can be seated: if those cuts are all its splits.
cdef bint measure(Bid bid, Extent extent, const Attribute* attribute, Terms terms) noexcept
# Returns the bids that together save the most, in that order, or none if that is too little.
cdef list worth_seating(list bids, double overhead, Terms terms)
