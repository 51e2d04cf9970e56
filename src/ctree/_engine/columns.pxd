# The caller's arrays, read in place.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from ctree._engine.memory cimport Arena


cdef enum:
    CACHE_LINE = 64  # bytes


cdef enum CellType:
    FLOAT32
    FLOAT64
    INT32
    INT64
    UINT8
    BOOL  # as in NumPy, any byte but 0 is true


ctypedef fused Cell:  # as each of those is stored
    float
    double
    int32_t
    int64_t
    uint8_t


cdef struct Column:
    const char* start
    Py_ssize_t stride  # in bytes
    CellType cell_type


cdef inline double read_cell(const Column* column, Py_ssize_t row) noexcept nogil:
    cdef const char* cell = column.start + row * column.stride
    if column.cell_type == FLOAT32:
        return (<const float*>cell)[0]
    if column.cell_type == FLOAT64:
        return (<const double*>cell)[0]
    if column.cell_type == INT32:
        return (<const int32_t*>cell)[0]
    if column.cell_type == INT64:
        return <double>(<const int64_t*>cell)[0]
    if column.cell_type == UINT8:
        return (<const uint8_t*>cell)[0]
    return ((<const uint8_t*>cell)[0] + 255) >> 8  # a comparison would be compiled as a branch


cdef inline Py_ssize_t cell_size_of(const Column* column) noexcept nogil:
    if column.cell_type == UINT8 or column.cell_type == BOOL:
        return 1
    return 4 if column.cell_type == FLOAT32 or column.cell_type == INT32 else 8


# Reads a range of rows. In a loop of their own, cache misses overlap and neighbours go together.
cdef void read_cells(
    const Column* column, Py_ssize_t first_row, Py_ssize_t count, double* values
) noexcept nogil


cdef inline char touch(const volatile char* address) noexcept nogil:
    """Read a byte, even if nothing is done with it."""
    return address[0]


cdef inline void preload(const char* start, Py_ssize_t size) noexcept nogil:
    """Bring some bytes into the cache, at the rate that only reading them in order reaches."""
    cdef Py_ssize_t line
    for line in range(size // CACHE_LINE):
        touch(start + line * CACHE_LINE)


@cython.final
cdef class Columns:
    cdef Column* items  # one for each of the features asked for, in that order
    cdef Py_ssize_t count
    cdef Py_ssize_t row_count
    cdef Py_buffer* buffers
    cdef Py_ssize_t buffer_count
    cdef Arena arena

    cdef Py_buffer* _borrow(self, array, int dimensions) except NULL
