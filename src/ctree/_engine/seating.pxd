from ctree._engine.panel cimport Panel
from ctree._engine.sample cimport Attribute


cdef struct Terms:
    Py_ssize_t row_count
    Py_ssize_t class_count
    bint multiway
    bint is_forced  # to seat every column that can be, whether that pays or not


# Puts the columns that gain by it on a new panel. Returns that, or None.
cdef Panel open_panel(Attribute* attributes, Py_ssize_t column_count, Terms terms, team)
