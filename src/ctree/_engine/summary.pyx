"""Describe a new node from its rows, and put their outcomes in the form that the search wants."""

from libc.stdint cimport uint16_t, uint32_t

from ctree._engine.counting cimport add_rows
from ctree._engine.impurity cimport CLASSES, ROWS, SQUARES, SUM, WEIGHT, clear, copy, cost_of
from ctree._engine.nodes cimport Node
from ctree._engine.sample cimport Sample, weight_at, width_of


cdef bint summarise(Task* task, Dataset dataset, Measure measure, double* scratch) noexcept nogil:
    cdef Node* node = task.node
    cdef bint varies = False
    if dataset.class_count:
        count_labels(&task.sample, dataset, scratch)
        copy(node.value, scratch + CLASSES, dataset.class_count)
    else:
        varies = centre_targets(&task.sample, dataset, scratch, node.value)
        task.moments = [scratch[SUM], scratch[SQUARES]]
    measure.width = width_of(&task.sample)
    node.weight = scratch[WEIGHT]
    node.impurity = cost_of(&measure, scratch) / node.weight if task.sample.count > 1 else 0
    node.row_count = count_rows(&task.sample, dataset)
    if dataset.class_count:
        varies = renumber_classes(&task.sample, scratch + CLASSES) > 1
    return varies


cdef void write_total(const Task* task, Dataset dataset, double* total) noexcept nogil:
    cdef Py_ssize_t label, width = CLASSES
    total[ROWS], total[WEIGHT] = task.sample.count, task.node.weight
    if not dataset.class_count:
        total[SUM], total[SQUARES] = task.moments[0], task.moments[1]
    for label in range(dataset.class_count):
        if task.node.value[label] > 0:
            total[width] = task.node.value[label]
            width += 1


cdef inline void count_labels(Sample* sample, Dataset dataset, double* total) noexcept nogil:
    cdef const uint16_t* all_labels = dataset.labels
    cdef const uint32_t* rows = sample.rows
    cdef uint16_t* labels = sample.labels
    cdef Py_ssize_t position
    for position in range(sample.count):
        labels[position] = all_labels[rows[position]]
    sample.class_count = dataset.class_count
    clear(total, dataset.width)
    add_rows(sample, dataset.all_positions, sample.count, total)


cdef inline Py_ssize_t renumber_classes(Sample* sample, double* class_weights) noexcept nogil:
    """Number the classes present from 0, overwriting their weights, and return how many."""
    cdef Py_ssize_t label, position, present = 0
    for label in range(sample.class_count):
        present += class_weights[label] > 0
        class_weights[label] = max(present - 1, 0)
    if present < sample.class_count:
        for position in range(sample.count):
            sample.labels[position] = <uint16_t>class_weights[sample.labels[position]]
    sample.class_count = present
    return present


cdef inline bint centre_targets(
    Sample* sample, Dataset dataset, double* total, double* mean
) noexcept nogil:
    cdef const double* all_targets = dataset.targets
    cdef double* targets = sample.targets
    cdef double origin = all_targets[sample.rows[0]], weight, target, shift
    cdef double total_weight = 0, offset = 0, residue = 0, squares = 0
    cdef Py_ssize_t position
    cdef bint varies = False
    for position in range(sample.count):
        weight, target = weight_at(sample, position), all_targets[sample.rows[position]] - origin
        targets[position] = target
        varies |= target != 0
        total_weight += weight
        offset += weight * target
    shift = offset / total_weight
    for position in range(sample.count):
        weight, target = weight_at(sample, position), targets[position] - shift
        targets[position] = target
        residue += weight * target
        squares += weight * target * target
    total[ROWS], total[WEIGHT] = sample.count, total_weight
    total[SUM], total[SQUARES], mean[0] = residue, squares, origin + shift
    return varies


cdef inline double count_rows(const Sample* sample, Dataset dataset) noexcept nogil:
    """Count a row that was divided among branches as the fraction of it that is here."""
    cdef double count = 0
    cdef Py_ssize_t position
    if not dataset.divides_rows:
        return sample.count
    for position in range(sample.count):
        if dataset.weights == NULL:
            count += sample.weights[position]
        else:
            count += sample.weights[position] / dataset.weights[sample.rows[position]]
    return count
