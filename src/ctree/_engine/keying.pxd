from libc.stdint cimport uint32_t

from ctree._engine.sample cimport Attribute, Sample
from ctree._engine.watch cimport Watch


# Fills the lists of those of the given columns that are not coded.
cdef int write_keys(
    Attribute* attributes, const Sample* root, Py_ssize_t first, Py_ssize_t last, Watch watch
) except -1 nogil
# Moves a column's keys, in order and without merging any, so that they are spread about evenly.
cdef void spread_keys(Attribute* attribute, uint32_t* keys, Py_ssize_t count) noexcept nogil
