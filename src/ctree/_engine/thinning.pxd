from libc.stdint cimport uint32_t, uint64_t

from ctree._engine.columns cimport Column
from ctree._engine.memory cimport Arena
from ctree._engine.sample cimport Attribute, Sample


cdef enum:
    PROBES = 64


cdef inline Py_ssize_t probed_row(uint32_t probe, Py_ssize_t count) noexcept nogil:
    """Steps of the golden ratio spread the probes evenly, yet keep in step with no period."""
    return <uint64_t><uint32_t>(probe * 0x9E3779B9U) * count >> 32


cdef struct Common:
    # The value that a sparse list is to leave out, and a row that has it; or else that is -1.
    double value
    Py_ssize_t row


# Guesses from a few rows if a column's list had better be sparse.
cdef Common find_common(const Column* column, Py_ssize_t count) noexcept nogil
# Writes those of a range of rows that have another value, and their values. Returns how many.
cdef Py_ssize_t read_uncommon(
    const Column* column, Common common, Py_ssize_t start, Py_ssize_t end, uint32_t* rows,
    double* values,
) noexcept nogil
# Turns a list of positions into a sparse one, given the code of each. The codes are used up.
cdef int finish_sparse(
    const Sample* root, uint32_t* entries, uint32_t* codes, Py_ssize_t length,
    Py_ssize_t code_count, Arena scratch,
) except -1 nogil
# Says if a column's keys can be a sparse list, and if that is worth it.
cdef bint rests_on_pile(
    const Attribute* attribute, const uint32_t* keys, Py_ssize_t count
) noexcept nogil
# Turns them into one. `pairs` has room for two for each.
cdef void drop_pile(
    Attribute* attribute, const Sample* root, uint32_t* keys, uint64_t* pairs
) noexcept nogil
