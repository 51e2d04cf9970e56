"""Decide at which node each column is sorted. No choice made here changes the tree.

A keyed or coded list is cheap to move and to count, but its bins or table cost the same however few
the rows. A sort costs as much as several levels of either, and pays only if enough are to come.
"""

from ctree._engine.crew cimport Hand, Order, carry_out
from ctree._engine.sample cimport MANY, NONE_SORTED, Attribute, Sample, is_short, list_of
from ctree._engine.sorting cimport sort_list

cdef enum:
    LEVELS_TO_REPAY = 3
    MOST_ROWS_TO_SORT = 3000
    MOST_ROWS_TO_SORT_LAST = 200  # with fewer levels to come
    ROWS_PER_SORTED_VALUE = 32  # a column with more than this is left to be counted
    MOST_ROWS_TO_SORT_ALL = 128


cdef struct Change:
    const Attribute* attributes
    const Sample* sample
    Py_ssize_t least_sorted  # what the sample's is to become


cdef int order_lists(
    Task* task, Py_ssize_t levels_left, Dataset dataset, const Rules* rules, Crew crew
) except -1 nogil:
    cdef Change change = Change(
        dataset.attributes, &task.sample, least_worth_sorting(task, levels_left, rules)
    )
    if change.least_sorted < task.sample.least_sorted:
        carry_out(crew, Order(sort_column, &change, dataset.column_count, task.sample.count))
        task.sample.least_sorted = change.least_sorted
    return 0


cdef inline Py_ssize_t least_worth_sorting(
    const Task* task, Py_ssize_t levels_left, const Rules* rules
) noexcept nogil:
    """Return the variety from which columns are to be sorted at a node."""
    cdef Py_ssize_t count = task.sample.count, variety = 1
    if rules.sorted_rows >= 0:
        return variety if count <= rules.sorted_rows and is_short(count) else NONE_SORTED
    if count > MOST_ROWS_TO_SORT and not task.sifts_poorly:
        return NONE_SORTED
    if count > MOST_ROWS_TO_SORT_LAST and levels_left < LEVELS_TO_REPAY:
        return NONE_SORTED
    if not is_short(count):
        return MANY
    while count > max(variety * ROWS_PER_SORTED_VALUE, <Py_ssize_t>MOST_ROWS_TO_SORT_ALL):
        variety *= 4  # in steps, so that most nodes change nothing
    return variety


cdef int sort_column(void* owner, Hand hand, Py_ssize_t column) except -1 nogil:
    cdef const Change* change = <Change*>owner
    cdef const Attribute* attribute = &change.attributes[column]
    if change.least_sorted <= attribute.variety < change.sample.least_sorted:
        sort_list(attribute, change.sample, list_of(change.sample, column), hand.spare)
    return 0
