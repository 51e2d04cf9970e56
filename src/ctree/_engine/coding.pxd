from libc.stdint cimport uint32_t

from ctree._engine.columns cimport Column
from ctree._engine.memory cimport Arena
from ctree._engine.sample cimport Attribute, Sample
from ctree._engine.watch cimport Watch


# Fills the attribute's values and its list of codes.
cdef int code_levels(
    Attribute* attribute, Py_ssize_t level_count, uint32_t* codes, Py_ssize_t count, Arena arena
) except -1 nogil
# Does the same for those of a range of columns that hold numbers, unless they have more values.
# It also makes all the sparse lists, which include those of columns with two levels.
cdef int code_values(
    Attribute* attributes, const Sample* root, Py_ssize_t first, Py_ssize_t last,
    Py_ssize_t most_values, bint may_be_sparse, Arena arena, Watch watch,
) except -1
# Gives a column room for so many values, and makes it a coded one.
cdef int reserve_values(Attribute* attribute, Py_ssize_t count, Arena arena) except -1 nogil
# Preloads the parts of a row-major table's rows that so many columns from this one take up.
cdef void preload_rows(
    const Column* column, Py_ssize_t start, Py_ssize_t end, Py_ssize_t column_count
) noexcept nogil
