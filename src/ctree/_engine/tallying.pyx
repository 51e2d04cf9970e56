"""Count a node's rows at all the panel's cuts together."""

cimport cython
from libc.string cimport memset

from ctree._engine.columns cimport CACHE_LINE, preload
from ctree._engine.dataset cimport Dataset
from ctree._engine.panel cimport cut_count_of, row_of


@cython.final
cdef class Teller:
    """One builder's means of counting."""

    def __cinit__(self, Dataset dataset, Watch watch):
        self.panel, self.labels, self.watch = dataset.panel, dataset.labels, watch
        self.class_count, self.arena = dataset.class_count, Arena()
        self.queues = <Queue*>self.arena.reserve_zeros(self.class_count * sizeof(Queue))
        self.tallies = <uint8_t*>self.arena.reserve(length_of(self))
        self.spare_counts = <int32_t*>self.arena.reserve(length_of(self) * sizeof(int32_t))

    cdef int open_record(self, Task* root) except -1:
        root.record = <int32_t*>self.arena.reserve(root.sample.count * self.panel.stride)
        root.is_counted = False
        return 0

    cdef int tally(self, const uint32_t* rows, Py_ssize_t count) except -1 nogil:
        cdef Py_ssize_t position, label, cut_count = cut_count_of(self.panel)
        cdef Queue* queue
        for position in range(count):
            queue = &self.queues[self.labels[rows[position]]]
            queue.rows[queue.count] = row_of(self.panel, rows[position])
            queue.count += 1
        for label in range(self.class_count):
            queue = &self.queues[label]
            if queue.count:
                self.panel.count_above(queue.rows, queue.count, self.tallies + label * cut_count)
                queue.count = 0
        return self.watch.tick(count * self.panel.band_count)

    cdef const int32_t* counts_of(self, Task* task) except NULL nogil:
        if not keeps_counts(self, task):
            count_rows(self, task.sample.rows, task.sample.count, self.spare_counts)
            return self.spare_counts
        if not task.is_counted:
            count_rows(self, task.sample.rows, task.sample.count, task.record)
            task.is_counted = True
        return task.record

    cdef int hand_down(
        self, const Task* parent, Partition partition, Task* children
    ) except -1 nogil:
        cdef Py_ssize_t branch, start, index, larger = partition.front
        for branch in range(partition.branch_count):
            start = partition.branches[branch].start
            children[branch].record = parent.record + room_of(self, start)
            children[branch].is_counted = False
        if larger < 0 or not keeps_counts(self, &children[larger]):
            return 0
        # Being in front, the larger child has the start of the record, where the counts are.
        cdef const int32_t* part = self.counts_of(&children[1 - larger])
        for index in range(length_of(self)):
            parent.record[index] -= part[index]
        children[larger].is_counted = True
        return 0


cdef inline Py_ssize_t length_of(Teller teller) noexcept nogil:
    """Return the number of a node's counts."""
    return teller.class_count * cut_count_of(teller.panel)


cdef inline Py_ssize_t room_of(Teller teller, Py_ssize_t row_count) noexcept nogil:
    """Return how many counts the record of so many rows can hold."""
    return row_count * (teller.panel.stride // <Py_ssize_t>sizeof(int32_t))


cdef inline bint keeps_counts(Teller teller, const Task* task) noexcept nogil:
    cdef Py_ssize_t count = task.sample.count
    return count > MOST_TALLIED and room_of(teller, count) >= length_of(teller)


cdef int count_rows(
    Teller teller, const uint32_t* rows, Py_ssize_t left, int32_t* counts
) except -1 nogil:
    cdef Py_ssize_t count, index, length = length_of(teller)
    cdef uint8_t* tallies = teller.tallies
    memset(counts, 0, length * sizeof(int32_t))
    while left:
        count = min(left, <Py_ssize_t>MOST_TALLIED)
        preload_scattered(teller.panel, rows, count)
        memset(tallies, 0, length)
        teller.tally(rows, count)
        for index in range(length):
            counts[index] += tallies[index]
        rows, left = rows + count, left - count
    return 0


cdef inline void preload_scattered(
    Panel panel, const uint32_t* rows, Py_ssize_t count
) noexcept nogil:
    """In a loop of their own, the cache misses overlap."""
    cdef Py_ssize_t position
    for position in range(count):
        preload(<char*>row_of(panel, rows[position]), panel.stride + CACHE_LINE - 1)
