"""Decide at which node each column is sorted. No choice made here changes the tree.

A keyed or coded list is cheap to move and to count, but its bins or table cost the same however few
the rows. A sort costs as much as several levels of either, and pays only if enough are to come.
"""

from ctree._engine.crew cimport Errand, Hand, Job, carry_out
from ctree._engine.sample cimport (
    CROWDED, MANY, SHORT_BITS, Attribute, Sample, has_ranks, is_short, is_sorted, list_of,
)
from ctree._engine.sorting cimport rank_list, sort_list

cdef enum:
    # For keyed columns.
    MOST_ROWS_TO_SORT = 3000  # above it, bins are quicker for as long as they rule most rows out
    MOST_ROWS_TO_SORT_ANYWAY = 200  # even if too few searches follow to repay the sort
    LEVELS_TO_REPAY = 3
    COLUMNS_PER_SEARCH = 8  # from which `max_features` leaves too few searches
    # For coded columns.
    ROWS_PER_SORTED_VALUE = 32  # a column with more than this is left to be counted
    MOST_ROWS_TO_SORT_ALL = 128


cdef struct Change:
    const Attribute* attributes
    const Py_ssize_t* columns
    const Sample* sample
    Py_ssize_t least_sorted  # what the sample's is to become
    bint sorts_hosts  # this pass takes the columns that keep their own list, or else the rest


cdef int order_lists(Task* task, Py_ssize_t levels_left, Splitter splitter) except -1 nogil:
    cdef Py_ssize_t least_sorted = least_worth_sorting(task, levels_left, splitter)
    cdef Change change = Change(
        splitter.dataset.attributes, splitter.dataset.listed, &task.sample, least_sorted, False
    )
    if is_short(task.sample.count) and not has_ranks(&task.sample):
        for_each_column(splitter, rank_column, &change)
        task.sample.position_bits = SHORT_BITS
    if least_sorted < task.sample.least_sorted:
        for_each_column(splitter, sort_column, &change)
        change.sorts_hosts = True  # last, since they hold the others' codes
        for_each_column(splitter, sort_column, &change)
        task.sample.least_sorted = least_sorted
    return 0


cdef inline int for_each_column(Splitter splitter, Job job, Change* change) except -1 nogil:
    cdef Errand errand = Errand(job, change, splitter.dataset.listed_count, change.sample.count)
    return carry_out(splitter.crew, errand)


cdef inline Py_ssize_t least_worth_sorting(
    const Task* task, Py_ssize_t levels_left, Splitter splitter
) noexcept nogil:
    """Return the variety from which columns are to be sorted at a node.

    CROWDED sorts nothing that the root did not, MANY sorts the keyed columns too, and 1 all that
    have an order.
    """
    cdef Py_ssize_t count = task.sample.count, forced = splitter.rules.sorted_rows, variety = 1
    cdef Py_ssize_t most_rows = MOST_ROWS_TO_SORT * (2 if levels_left > 2 * LEVELS_TO_REPAY else 1)
    # Every list is moved at every node, and a sorted one costs more to move.
    cdef bint searches_few = (
        COLUMNS_PER_SEARCH * splitter.columns_per_node <= splitter.dataset.column_count
    )
    if forced >= 0:
        return variety if count <= forced and is_short(count) else CROWDED
    if count > most_rows and not task.sifts_poorly:
        return CROWDED
    if count > MOST_ROWS_TO_SORT_ANYWAY and (levels_left < LEVELS_TO_REPAY or searches_few):
        return CROWDED
    if searches_few or not is_short(count):
        return MANY
    while count > max(variety * ROWS_PER_SORTED_VALUE, <Py_ssize_t>MOST_ROWS_TO_SORT_ALL):
        variety *= 4  # in steps, so that most nodes change nothing
    return variety


cdef int rank_column(void* owner, Hand hand, Py_ssize_t index) except -1 nogil:
    cdef const Change* change = <Change*>owner
    cdef Py_ssize_t column = change.columns[index]
    if change.attributes[column].is_sparse or is_sorted(&change.attributes[column], change.sample):
        rank_list(&change.attributes[column], change.sample, list_of(change.sample, column))
    return 0


cdef int sort_column(void* owner, Hand hand, Py_ssize_t index) except -1 nogil:
    cdef const Change* change = <Change*>owner
    cdef Py_ssize_t column = change.columns[index]
    cdef const Attribute* attribute = &change.attributes[column]
    if (attribute.packing.host == column) != change.sorts_hosts:
        return 0
    if change.least_sorted <= attribute.variety < change.sample.least_sorted:
        sort_list(attribute, change.sample, list_of(change.sample, column), hand.spare)
    return 0
