from ctree._engine.bidding cimport Terms
from ctree._engine.panel cimport Panel
from ctree._engine.sample cimport Attribute


# Puts the columns that gain by it on a new panel. Returns that, or None.
cdef Panel open_panel(Attribute* attributes, Py_ssize_t column_count, Terms terms, team)
