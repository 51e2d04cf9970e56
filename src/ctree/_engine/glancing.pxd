from ctree._engine.judging cimport Judge
from ctree._engine.sample cimport Attribute, Sample
from ctree._engine.scanning cimport Scan


# Gives each of the columns a ceiling on its gain, which is infinite unless it is sorted and has no
# gaps here. Returns the first column of the highest finite one, or -1, and leaves that column's
# promises in the scan. Once a split may be perfect, later columns are not screened.
cdef Py_ssize_t glance(
    Scan* scan, const Judge* judge, const Attribute* attributes, const Sample* sample,
    const Py_ssize_t* columns, Py_ssize_t column_count, double* ceilings,
) noexcept nogil
