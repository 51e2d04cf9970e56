"""Check an encoded table, and hold its arrays for the kernels to read."""

cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer
from libc.string cimport strchr


@cython.final
cdef class Columns:
    """The given features of an ``EncodedTable``."""

    def __cinit__(self, table, features):
        cdef Py_ssize_t index, feature
        cdef Py_buffer* buffer = NULL
        columns, self.row_count = table
        cdef bint is_matrix = not isinstance(columns, (list, tuple))
        self.count = len(features)
        self.arena = Arena()
        self.items = <Column*>self.arena.take(self.count * sizeof(Column))
        self.buffers = <Py_buffer*>self.arena.take(
            (1 if is_matrix else self.count) * sizeof(Py_buffer)
        )
        if is_matrix and self.count:
            buffer = self._borrow(columns, 2)
        for index in range(self.count):
            feature = features[index]
            if not 0 <= feature < (buffer.shape[1] if is_matrix else len(columns)):
                raise ValueError(f"The encoded table has no column {feature}.")
            if not is_matrix:
                buffer = self._borrow(columns[feature], 1)
            self.items[index] = Column(
                start=<char*>buffer.buf + (feature * buffer.strides[1] if is_matrix else 0),
                stride=buffer.strides[0],
                cell_type=cell_type_of(buffer),
            )

    def __dealloc__(self):
        cdef Py_ssize_t index
        for index in range(self.buffer_count):
            PyBuffer_Release(&self.buffers[index])

    cdef Py_buffer* _borrow(self, array, int dimensions) except NULL:
        cdef Py_buffer* buffer = &self.buffers[self.buffer_count]
        PyObject_GetBuffer(array, buffer, PyBUF_RECORDS_RO)
        self.buffer_count += 1
        if buffer.ndim != dimensions or buffer.shape[0] != self.row_count:
            raise ValueError(f"Encoded columns must each have {self.row_count} rows.")
        return buffer


cdef CellType cell_type_of(const Py_buffer* buffer) except *:
    # NumPy prefixes the format of an unaligned or byte-swapped array, so those are refused too.
    if strchr(b"fd", buffer.format[0]):
        return FLOAT32 if buffer.itemsize == 4 else FLOAT64
    if strchr(b"ilq", buffer.format[0]):
        return INT32 if buffer.itemsize == 4 else INT64
    if strchr(b"B?", buffer.format[0]):
        return UINT8 if buffer.format[0] == ord("B") else BOOL
    raise TypeError(
        "Encoded columns must be aligned, native float32, float64, int32, int64, uint8 or bool."
    )


cdef void read_cells(
    const Column* column, Py_ssize_t first_row, Py_ssize_t count, double* values
) noexcept nogil:
    cdef const char* start = column.start + first_row * column.stride
    if column.cell_type == FLOAT32:
        read_as(Column(start, column.stride, FLOAT32), sizeof(float), count, values)
    elif column.cell_type == FLOAT64:
        read_as(Column(start, column.stride, FLOAT64), sizeof(double), count, values)
    elif column.cell_type == INT32:
        read_as(Column(start, column.stride, INT32), sizeof(int32_t), count, values)
    elif column.cell_type == INT64:
        read_as(Column(start, column.stride, INT64), sizeof(int64_t), count, values)
    elif column.cell_type == UINT8:
        read_as(Column(start, column.stride, UINT8), 1, count, values)
    else:
        read_as(Column(start, column.stride, BOOL), 1, count, values)


cdef inline void read_as(
    Column column, Py_ssize_t cell_size, Py_ssize_t count, double* values
) noexcept nogil:
    """Given a constant type and stride, the compiler converts several cells at a time."""
    cdef Column dense = Column(column.start, cell_size, column.cell_type)
    cdef Py_ssize_t row
    if column.stride == cell_size:
        for row in range(count):
            values[row] = read_cell(&dense, row)
    else:
        for row in range(count):
            values[row] = read_cell(&column, row)
