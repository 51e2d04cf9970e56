"""Count a node's rows at all the panel's cuts together."""

cimport cython
from libc.string cimport memset

from ctree._engine.columns cimport CACHE_LINE, preload
from ctree._engine.dataset cimport Dataset
from ctree._engine.panel cimport cut_count_of, row_of


@cython.final
cdef class Teller:
    """One builder's counts. It has two records, and more in as many bytes as its rows have."""

    def __cinit__(self, Dataset dataset, Py_ssize_t most_rows, Watch watch):
        self.panel, self.labels, self.watch = dataset.panel, dataset.labels, watch
        self.class_count, self.arena = dataset.class_count, Arena()
        self.queues = <Queue*>self.arena.reserve_zeros(self.class_count * sizeof(Queue))
        self.tallies = <uint8_t*>self.arena.reserve(length_of(self))
        cdef Py_ssize_t index, size = max(length_of(self), 1) * sizeof(int32_t)
        self.record_count = min(2 + most_rows * self.panel.stride // size, MOST_RECORDS)
        for index in range(self.record_count):
            self.records[index].counts = <int32_t*>self.arena.reserve(size)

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

    cdef const int32_t* counts_of(self, const Task* task) except NULL nogil:
        cdef Record* record = find_record(self, task.node)
        return (make_record(self, task, NULL) if record == NULL else record).counts

    cdef int hand_down(self, const Node* parent, const Task* children) except -1 nogil:
        cdef Record* record = find_record(self, parent) if parent.row_count > MOST_TALLIED else NULL
        if record == NULL:
            return 0
        record.row_count = 0
        if children == NULL or parent.child_count != 2:
            return 0
        cdef Py_ssize_t index, larger = children[1].sample.count > children[0].sample.count
        assign(record, &children[larger])
        if not record.row_count:
            return 0
        cdef const int32_t* part = make_record(self, &children[1 - larger], record).counts
        for index in range(length_of(self)):
            record.counts[index] -= part[index]
        return 0


cdef inline Py_ssize_t length_of(Teller teller) noexcept nogil:
    """Return the number of a node's counts."""
    return teller.class_count * cut_count_of(teller.panel)


cdef inline void assign(Record* record, const Task* task) noexcept nogil:
    record.node = task.node
    record.row_count = task.sample.count if task.sample.count > MOST_TALLIED else 0


cdef inline Record* find_record(Teller teller, const Node* node) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(teller.record_count):
        if teller.records[index].node == node and teller.records[index].row_count:
            return &teller.records[index]
    return NULL


cdef inline Record* cheapest_record(Teller teller, const Record* spared) noexcept nogil:
    """Return the record that would take the least counting to make again."""
    cdef Record* cheapest = teller.records + (spared == teller.records)
    cdef Record* record
    cdef Py_ssize_t index
    for index in range(teller.record_count):
        record = &teller.records[index]
        if record != spared and record.row_count < cheapest.row_count:
            cheapest = record
    return cheapest


cdef Record* make_record(Teller teller, const Task* task, const Record* spared) except NULL nogil:
    cdef Record* record = cheapest_record(teller, spared)
    cdef const uint32_t* rows = task.sample.rows
    cdef Py_ssize_t count, index, left = task.sample.count, length = length_of(teller)
    cdef int32_t* counts = record.counts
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
    assign(record, task)
    return record


cdef inline void preload_scattered(
    Panel panel, const uint32_t* rows, Py_ssize_t count
) noexcept nogil:
    """In a loop of their own, the cache misses overlap."""
    cdef Py_ssize_t position
    for position in range(count):
        preload(<char*>row_of(panel, rows[position]), panel.stride + CACHE_LINE - 1)
