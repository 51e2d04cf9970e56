# A column that is to be read at random. If it holds only small whole numbers, as levels are, a
# narrow copy of it fits the processor's cache far better.

from libc.stdint cimport INT16_MAX, INT16_MIN, int16_t

from ctree._engine.columns cimport Column, read_cell
from ctree._engine.memory cimport Arena


cdef struct Source:
    Column column
    const int16_t* narrow  # or NULL


cdef inline double read_source(const Source* source, Py_ssize_t row) noexcept nogil:
    return source.narrow[row] if source.narrow != NULL else read_cell(&source.column, row)


cdef inline int fill_source(Source* source, Column column, size_t count, Arena arena) except -1:
    cdef int16_t* narrow = <int16_t*>arena.reserve(count * sizeof(int16_t))
    cdef size_t row
    cdef double value
    source.column, source.narrow = column, NULL
    for row in range(count):
        value = read_cell(&column, row)
        if not (INT16_MIN <= value <= INT16_MAX and value == <int16_t>value):
            return 0
        narrow[row] = <int16_t>value
    source.narrow = narrow
    return 0
