from ctree._engine.crew cimport Crew
from ctree._engine.dataset cimport Dataset
from ctree._engine.frontier cimport Task
from ctree._engine.judging cimport Rules


# Sorts those of a node's lists that are from here on cheaper to search sorted.
cdef int order_lists(
    Task* task, Py_ssize_t levels_left, Dataset dataset, const Rules* rules, Crew crew
) except -1 nogil
