from ctree._engine.frontier cimport Task
from ctree._engine.splitter cimport Splitter


# Sorts those of a node's lists that are from here on cheaper to search sorted, and sees that
# those of a short sample have ranks.
cdef int order_lists(Task* task, Py_ssize_t levels_left, Splitter splitter) except -1 nogil
