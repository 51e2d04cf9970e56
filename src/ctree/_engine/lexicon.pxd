# The distinct values of a column, for as long as they are few. Each has a *slot*: the first is for
# gaps, the next are for a range of small whole numbers, and the rest are a hash table.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ctree._engine.memory cimport Arena
from ctree._engine.radix cimport bits_of


cdef enum:
    GAP_SLOT = 0


cdef struct Lexicon:
    Py_ssize_t most_values
    int bits  # there are two to this power of slots for whole numbers, and as many hashed ones
    Py_ssize_t slot_count
    uint8_t* is_taken  # by slot
    double* hashed  # the values in those of the hashed slots that are taken
    Py_ssize_t hashed_count


cdef struct Found:
    double value
    uint32_t slot


cdef int open_lexicon(Lexicon* lexicon, Py_ssize_t most_values, Arena arena) except -1 nogil
# Writes each value's slot. Returns false once the values are sure to be too many.
cdef bint enter(
    Lexicon* lexicon, const double* values, Py_ssize_t count, uint32_t* slots
) noexcept nogil
# Writes the known values and returns their number, but stops at one more than `most_values`.
cdef Py_ssize_t list_values(const Lexicon* lexicon, Found* found) noexcept nogil


# Added to 2⁵², a small number is rounded to a whole one, which is left in the sum's lowest bits.

cdef inline uint64_t rounded_place(double value, double lowest) noexcept nogil:
    """Return how far a whole number is above the lowest. Any that is lower comes out very high."""
    return bits_of(value + (2.0 ** 52 - lowest)) ^ bits_of(2.0 ** 52)


cdef inline uint64_t remainder_of(double value, double lowest) noexcept nogil:
    """Return the bits of what that rounding changed."""
    return bits_of(value + (2.0 ** 52 - lowest) - (2.0 ** 52 - lowest) - value)
