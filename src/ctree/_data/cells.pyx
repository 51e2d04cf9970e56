"""The loops over a column of Python objects."""

cimport cython
from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_GET_SIZE, PySequence_Fast_ITEMS
from libc.math cimport NAN, isnan
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

import sys

import numpy as np


# Declared over bare pointers, so that looking at a cell does not write to its reference count.
cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject*)
    Py_hash_t PyObject_Hash(PyObject*)
    bint PyFloat_CheckExact(PyObject*)
    bint PyFloat_Check(PyObject*)
    double PyFloat_AS_DOUBLE(PyObject*)
    bint PyLong_CheckExact(PyObject*)
    long long PyLong_AsLongLongAndOverflow(PyObject*, int*)
    bint PyUnicode_CheckExact(PyObject*)
    Py_ssize_t PyUnicode_GET_LENGTH(PyObject*)
    int PyUnicode_KIND(PyObject*)
    void* PyUnicode_DATA(PyObject*)

cdef enum:
    RECENT_BITS = 11
    FEW_REFERENCES = 4

cdef enum Reading:
    RAISED = -1
    WHOLE
    FRACTIONAL  # or a gap
    NO_NUMBER

cdef uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15
cdef long long LARGEST_EXACT = 9007199254740992  # 2**53
cdef frozenset NUMPY_INTEGERS = frozenset([np.dtype(code).type for code in "bhilqBHILQ"])


@cython.final
cdef class Cells:
    """Indexes a list, a tuple or a one-dimensional object array without a call per cell."""

    cdef tuple items
    cdef Py_buffer buffer
    cdef char* start
    cdef Py_ssize_t count, stride

    def __cinit__(self, cells):
        if type(cells) is np.ndarray and cells.dtype == object and cells.ndim == 1:
            PyObject_GetBuffer(cells, &self.buffer, PyBUF_STRIDES)
            self.start = <char*>self.buffer.buf
            self.count, self.stride = self.buffer.shape[0], self.buffer.strides[0]
        else:
            self.items = tuple(cells)  # a list might be resized while it is being read
            self.start = <char*>PySequence_Fast_ITEMS(self.items)
            self.count, self.stride = len(self.items), sizeof(PyObject*)

    def __dealloc__(self):
        PyBuffer_Release(&self.buffer)

    cdef inline PyObject* at(self, Py_ssize_t row) noexcept:
        cdef PyObject* cell  # copied bytewise, as a field of a record array may be unaligned
        memcpy(&cell, self.start + row * self.stride, sizeof(cell))
        return cell if cell != NULL else <PyObject*>None


def code_cells(source):
    """Number the distinct Python objects by first appearance; return the codes and the objects.

    Equal objects of different types, such as True and 1, get different codes.
    """
    cdef Cells cells = Cells(source)
    cdef list distinct = []
    cdef dict known = {}
    codes = np.empty(cells.count, np.int32)
    cdef int32_t[::1] code_view = codes
    # Most cells repeat a recent one, which is quicker to recognise here than through the dict.
    cdef int bits = RECENT_BITS if cells.count >> RECENT_BITS else 4
    cdef list recent = [None] * (1 << bits)
    cdef PyObject** recent_cells = PySequence_Fast_ITEMS(recent)
    cdef int32_t recent_codes[1 << RECENT_BITS]
    memset(recent_codes, -1, sizeof(recent_codes))
    cdef Py_ssize_t row, slot
    cdef PyObject* cell
    for row in range(cells.count):
        cell = cells.at(row)
        slot = (fingerprint(cell) * GOLDEN_RATIO) >> (64 - bits)
        if recent_cells[slot] != cell and not same_text(recent_cells[slot], cell):
            recent[slot] = <object>cell
            recent_codes[slot] = code_of(recent[slot], known, distinct)
        code_view[row] = recent_codes[slot]
    return codes, distinct


cdef inline uint64_t fingerprint(PyObject* cell) noexcept:
    """Return the address of an object that many rows may share, and the hash of other text."""
    if Py_REFCNT(cell) <= FEW_REFERENCES and PyUnicode_CheckExact(cell):
        return PyObject_Hash(cell)
    return <size_t>cell


cdef inline bint same_text(PyObject* one, PyObject* other) noexcept:
    if not (PyUnicode_CheckExact(one) and PyUnicode_CheckExact(other)):
        return False
    cdef Py_ssize_t length = PyUnicode_GET_LENGTH(one), width = PyUnicode_KIND(one)
    return (
        length == PyUnicode_GET_LENGTH(other)
        and width == PyUnicode_KIND(other)
        and memcmp(PyUnicode_DATA(one), PyUnicode_DATA(other), length * width) == 0
    )


cdef int32_t code_of(cell, dict known, list distinct) except -2:
    if type(cell) is str:
        key = cell
    elif cell is None or (isinstance(cell, float) and isnan(cell)):
        return -1
    else:
        key = (type(cell), cell)
    try:
        code = known.get(key)
    except (TypeError, ValueError):  # it has no hash, so it equals no other
        key, code = len(distinct), None
    if code is None:
        code = known[key] = len(distinct)
        distinct.append(cell)
    return code


def gather_numbers(source):
    """Return the cells as an array, unless one is neither None nor a number that a float holds."""
    matrix = gather_rows((source,), len(source))
    return None if matrix is None else matrix[0]


def gather_rows(source, Py_ssize_t width):
    """Do as ``gather_numbers`` does for rows of one length, in a single pass over their cells."""
    cdef tuple rows = tuple(source)
    cdef tuple fractional_types = (np.floating, getattr(sys.modules.get("decimal"), "Decimal", ()))
    cdef Py_ssize_t row
    cdef Reading widest = WHOLE
    numbers = np.empty((len(rows), width))
    cdef double[:, ::1] view = numbers
    for row in range(len(rows) if width else 0):
        widest = max(widest, read_row(rows[row], fractional_types, &view[row, 0], width))
        if widest == NO_NUMBER:
            return None
    return numbers.astype(np.int64) if widest == WHOLE else numbers


def are_plain_rows(rows, Py_ssize_t width):
    """Tell whether all are lists or tuples of this length, and of no subclass."""
    for row in rows:
        if not (is_plain(row) and PySequence_Fast_GET_SIZE(row) == width):
            return False
    return True


cdef inline bint is_plain(row) noexcept:
    return type(row) is list or type(row) is tuple


cdef Reading read_row(row, tuple fractional_types, double* numbers, Py_ssize_t width) except RAISED:
    """Return the widest reading of a row's cells."""
    cdef Reading reading, widest = NO_NUMBER
    if is_plain(row) and PySequence_Fast_GET_SIZE(row) == width:
        widest = read_built_ins(PySequence_Fast_ITEMS(row), numbers, width)
    if widest != NO_NUMBER:
        return widest
    cdef Cells cells = Cells(row)
    cdef Py_ssize_t column
    if cells.count != width:
        return NO_NUMBER
    widest = WHOLE
    for column in range(width):
        reading = read_built_in(cells.at(column), &numbers[column])
        if reading == NO_NUMBER:
            reading = read_other(<object>cells.at(column), fractional_types, &numbers[column])
        if reading == NO_NUMBER:
            return NO_NUMBER
        widest = max(widest, reading)
    return widest


cdef Reading read_built_ins(PyObject** cells, double* numbers, Py_ssize_t count) noexcept:
    """Read a row in place, since built-in numbers run no code that could resize it."""
    cdef Reading reading, widest = WHOLE
    cdef Py_ssize_t column
    for column in range(count):
        reading = read_built_in(cells[column], &numbers[column])
        if reading == NO_NUMBER:
            return NO_NUMBER
        widest = max(widest, reading)
    return widest


cdef inline Reading read_built_in(PyObject* cell, double* number) noexcept:
    if PyFloat_CheckExact(cell):
        number[0] = PyFloat_AS_DOUBLE(cell)
    elif PyLong_CheckExact(cell):
        return read_integer(cell, number)
    elif cell == <PyObject*>None:
        number[0] = NAN
    elif PyFloat_Check(cell):  # last, as it takes a call
        number[0] = PyFloat_AS_DOUBLE(cell)
    else:
        return NO_NUMBER
    return FRACTIONAL


cdef inline Reading read_integer(PyObject* cell, double* number) noexcept:
    """Read Python's integer or NumPy's, neither of which can raise."""
    cdef int overflow
    cdef long long integer = PyLong_AsLongLongAndOverflow(cell, &overflow)
    number[0] = integer
    return WHOLE if not overflow and -LARGEST_EXACT <= integer <= LARGEST_EXACT else NO_NUMBER


cdef Reading read_other(cell, tuple fractional_types, double* number) except RAISED:
    if type(cell) in NUMPY_INTEGERS:
        return read_integer(<PyObject*>cell, number)
    if not isinstance(cell, fractional_types):
        return NO_NUMBER
    try:
        number[0] = cell
    except ValueError:  # a signalling NaN, which `plain_value` knows
        return NO_NUMBER
    return FRACTIONAL
