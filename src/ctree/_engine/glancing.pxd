from ctree._engine.judging cimport Judge
from ctree._engine.sample cimport Attribute, Sample
from ctree._engine.scanning cimport Scan


# Gives each of the columns a ceiling on its gain, if it is sparse, or sorted and without gaps here.
# Returns a column of the highest, or -1, and leaves its promises, if it has any, in the screen.
# Once a split may be perfect, the later columns are left alone.
cdef Py_ssize_t glance(
    Scan* scan, const Judge* judge, const Attribute* attributes, const Sample* sample,
    const Py_ssize_t* columns, Py_ssize_t column_count, double* ceilings,
) noexcept nogil
