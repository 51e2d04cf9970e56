"""Work out what each cut of a stretch promises, in as few steps a row as the rows allow."""

from libc.math cimport INFINITY
from libc.stdint cimport UINT16_MAX, int32_t, int64_t, uint16_t

from ctree._engine.impurity cimport CLASSES, ENTROPY, GINI, WEIGHT, class_term, copy, x_log_x
from ctree._engine.judging cimport balance_of, deviation_of
from ctree._engine.sample cimport position_mask, ranks_differ

cdef enum:
    MOST_CLASSES_FOR_CHI_SQUARED = 10  # beyond them it lets too many cuts through

# A loop over these is compiled for each, with the number of lanes as a constant.
ctypedef fused Lanes:
    Lane
    FourLanes

cdef enum Squares:
    OF_SQUARES

cdef enum Logarithms:
    OF_LOGARITHMS

ctypedef fused Terms:
    Squares
    Logarithms

ctypedef fused Outcome:
    uint16_t
    double


cdef int equip_screen(
    Screen* screen, Arena arena, Py_ssize_t most_rows, Py_ssize_t most_classes
) except -1 nogil:
    cdef Py_ssize_t length = min(most_rows, <Py_ssize_t>LONGEST_STRETCH)
    place_lanes(screen, arena.doubles(MOST_LANES * length))
    screen.spare_promises = arena.doubles(MOST_LANES * length)
    screen.kept = Lane(NULL, screen.spare_promises, 0)
    screen.factors, screen.class_weights = arena.doubles(2 * length), arena.doubles(most_classes)
    screen.counts = <uint64_t*>arena.reserve(most_classes * sizeof(uint64_t))
    screen.start_counts = <uint64_t*>arena.reserve(most_classes * sizeof(uint64_t))
    return 0


cdef void prepare_screen(
    Screen* screen, const Measure* measure, const Whole* whole, const double* before,
    const Sample* sample, Py_ssize_t count,
) noexcept nogil:
    cdef double total = whole.total[WEIGHT], low = before[WEIGHT], scale = whole.scales[0] * total
    cdef int32_t index
    screen.measure, screen.whole, screen.before, screen.count = measure, whole, before, count
    screen.method = method_for(measure, whole, sample)
    if screen.method == BY_TERMS:
        sum_terms(screen)
    elif screen.method == BY_COUNTS:
        prepare_counts(screen)
    elif sample.weights == NULL:
        for index in range(1, <int32_t>count + 1):
            screen.factors[index - 1] = scale / ((low + index) * (total - low - index))


cdef inline Method method_for(
    const Measure* measure, const Whole* whole, const Sample* sample
) noexcept nogil:
    cdef bint is_entropy = measure.criterion == ENTROPY
    if sample.weights == NULL:
        return BY_COUNTS if is_entropy or whole.component_count > 1 else BY_DEVIATION
    if is_entropy and whole.component_count > MOST_CLASSES_FOR_CHI_SQUARED:
        return BY_TERMS
    return BY_DEVIATION if whole.component_count == 1 else BY_DEVIATIONS


cdef inline void sum_terms(Screen* screen) noexcept nogil:
    cdef const double* total = screen.whole.total
    cdef Py_ssize_t index
    screen.low_terms = screen.high_terms = 0
    for index in range(CLASSES, screen.measure.width):
        screen.low_terms += class_term(screen.measure, screen.before[index])
        screen.high_terms += class_term(screen.measure, total[index] - screen.before[index])


cdef inline void prepare_counts(Screen* screen) noexcept nogil:
    cdef const double* size_terms = screen.measure.size_terms
    cdef int64_t low = <int64_t>screen.before[WEIGHT] + 1
    cdef int64_t high = <int64_t>screen.whole.total[WEIGHT] - low
    cdef Py_ssize_t index
    for index in range(screen.count):
        screen.factors[2 * index] = size_terms[low + index]
        screen.factors[2 * index + 1] = size_terms[high - index]
    sum_terms(screen)
    for index in range(CLASSES, screen.measure.width):
        low = <int64_t>screen.before[index]
        high = <int64_t>screen.whole.total[index] - low
        screen.start_counts[index - CLASSES] = low + (<uint64_t>(high - 1) << 32)


cdef void run_screen(const Screen* screen, const Sample* sample, Lane* lane) noexcept nogil:
    if screen.method == BY_TERMS:
        by_terms(screen, sample, lane)
    elif screen.method == BY_DEVIATIONS:
        by_deviations(screen, sample, lane)
    else:
        run_lanes(screen, sample, lane)


cdef void run_four_lanes(Screen* screen, const Sample* sample) noexcept nogil:
    run_lanes(screen, sample, &screen.four)


cdef inline void run_lanes(const Screen* screen, const Sample* sample, Lanes* group) noexcept nogil:
    if screen.method == BY_COUNTS and screen.measure.criterion == GINI:
        by_counts(screen, sample, group, OF_SQUARES)
    elif screen.method == BY_COUNTS:
        by_counts(screen, sample, group, OF_LOGARITHMS)
    elif sample.labels == NULL:
        by_deviation(screen, sample, sample.targets, group)
    else:
        by_deviation(screen, sample, sample.labels, group)


cdef void drop_ties(const Screen* screen, Lane* lane) noexcept nogil:
    cdef const uint32_t* entries = lane.entries
    cdef double* promises = lane.promises
    cdef double[2] changes = [-INFINITY, 0]
    cdef double peak = -INFINITY
    cdef Py_ssize_t index
    for index in range(screen.count):
        promise_at(promises, index)[0] += changes[ranks_differ(entries[index], entries[index + 1])]
        peak = max(promise_at(promises, index)[0], peak)
    lane.peak = peak


cdef inline void by_deviation(
    const Screen* screen, const Sample* sample, const Outcome* outcomes, Lanes* group
) noexcept nogil:
    cdef Lane* lanes = <Lane*>group
    cdef double total_weight = screen.whole.total[WEIGHT], low_weight = screen.before[WEIGHT]
    cdef double mean = screen.whole.means[0], scale = screen.whole.scales[0] * total_weight
    cdef double step, factor, promise
    cdef double[MOST_LANES] deviations, peaks
    cdef double* promises = lanes.promises
    cdef double[2] class_steps = [1 - mean, -mean]
    cdef const double* weights = sample.weights if Lanes is Lane else NULL
    cdef Py_ssize_t index, lane, position, lane_count = sizeof(Lanes) // sizeof(Lane)
    cdef uint32_t mask = position_mask(sample) if Lanes is Lane else UINT16_MAX
    for lane in range(lane_count):
        deviations[lane], peaks[lane] = deviation_of(screen.whole, screen.before, 0), 0
    for index in range(screen.count):
        factor = screen.factors[index] if weights == NULL else 0
        for lane in range(lane_count):
            position = lanes[lane].entries[index] & mask
            if Outcome is double:
                step = outcomes[position] - mean
            else:
                step = class_steps[outcomes[position]]
            if weights != NULL:
                step *= weights[position]
                low_weight += weights[position]
                factor = scale / balance_of(total_weight, low_weight)
            deviations[lane] += step
            promise = deviations[lane] * deviations[lane] * factor
            promise_at(promises, index)[lane], peaks[lane] = promise, max(promise, peaks[lane])
    for lane in range(lane_count):
        lanes[lane].peak = peaks[lane]


cdef inline void by_deviations(
    const Screen* screen, const Sample* sample, Lane* lane
) noexcept nogil:
    """With the square of each deviation expanded, a row changes one term of each sum."""
    cdef const double* means = screen.whole.means
    cdef const double* scales = screen.whole.scales
    cdef double* class_weights = screen.class_weights
    cdef double* promises = lane.promises
    cdef double total_weight = screen.whole.total[WEIGHT], low_weight = screen.before[WEIGHT]
    cdef double squares = 2e-14 * total_weight * total_weight  # covers the expansion's rounding
    cdef double products = 0, mean_squares = 0, peak = 0, weight, spread, promise
    cdef Py_ssize_t index
    cdef uint16_t label
    cdef const uint32_t* entries = lane.entries
    cdef uint32_t mask = position_mask(sample)
    for index in range(screen.whole.component_count):
        weight = class_weights[index] = screen.before[CLASSES + index]
        squares += scales[index] * weight * weight
        products += 2 * scales[index] * means[index] * weight
        mean_squares += scales[index] * means[index] * means[index]
    for index in range(screen.count):
        weight, label = sample.weights[entries[index] & mask], sample.labels[entries[index] & mask]
        low_weight += weight
        squares += weight * scales[label] * (2 * class_weights[label] + weight)
        products += 2 * weight * scales[label] * means[label]
        class_weights[label] += weight
        spread = squares - low_weight * (products - low_weight * mean_squares)
        promise = spread * (total_weight / balance_of(total_weight, low_weight))
        promise_at(promises, index)[0], peak = promise, max(promise, peak)
    lane.peak = peak


cdef inline void by_terms(const Screen* screen, const Sample* sample, Lane* lane) noexcept nogil:
    cdef const Measure* measure = screen.measure
    cdef const double* total = screen.whole.total
    cdef double terms = screen.whole.cost + screen.low_terms + screen.high_terms, peak = 0
    cdef double low_weight = screen.before[WEIGHT], weight, low, high, promise
    cdef Py_ssize_t index, label
    cdef const uint32_t* entries = lane.entries
    cdef uint32_t mask = position_mask(sample)
    copy(screen.class_weights, screen.before + CLASSES, sample.class_count)
    for index in range(screen.count):
        weight, label = sample.weights[entries[index] & mask], sample.labels[entries[index] & mask]
        low = screen.class_weights[label]
        high = total[CLASSES + label] - low
        terms += x_log_x(measure, low + weight) - x_log_x(measure, low)
        terms += x_log_x(measure, high - weight) - x_log_x(measure, high)
        screen.class_weights[label] += weight
        low_weight += weight
        promise = (
            terms - x_log_x(measure, low_weight) - x_log_x(measure, total[WEIGHT] - low_weight)
        )
        promise_at(lane.promises, index)[0], peak = promise, max(promise, peak)
    lane.peak = peak


cdef inline void by_counts(
    const Screen* screen, const Sample* sample, Lanes* group, Terms kind
) noexcept nogil:
    """Gini divides a side's Σ class terms by its rows, and entropy takes a term for them away."""
    cdef Lane* lanes = <Lane*>group
    cdef const uint16_t* labels = sample.labels
    cdef const double* steps = screen.measure.term_steps
    cdef const double* sizes = screen.factors
    cdef double* promises = lanes.promises
    cdef Py_ssize_t index, lane, lane_count = sizeof(Lanes) // sizeof(Lane)
    cdef double base = screen.whole.cost - (screen.whole.total[WEIGHT] if Terms is Squares else 0)
    cdef double low_size, high_size, promise
    cdef double[MOST_LANES] terms, high_terms, peaks
    # Registers are few, and what lies at a fixed place on the stack needs none.
    cdef uint64_t[MOST_LANES * MOST_CLASSES_IN_LANES] own_counts
    cdef uint64_t* counts = screen.counts if Lanes is Lane else own_counts
    cdef uint64_t* cell
    cdef uint64_t count
    cdef uint32_t mask = position_mask(sample) if Lanes is Lane else UINT16_MAX
    for lane in range(lane_count):
        terms[lane], high_terms[lane], peaks[lane] = screen.low_terms, screen.high_terms, 0
    for index in range(sample.class_count):
        for lane in range(lane_count):
            counts[lane * MOST_CLASSES_IN_LANES + index] = screen.start_counts[index]
    for index in range(screen.count):
        low_size, high_size = sizes[2 * index], sizes[2 * index + 1]
        for lane in range(lane_count):
            cell = counts + lane * MOST_CLASSES_IN_LANES + labels[lanes[lane].entries[index] & mask]
            count = cell[0]
            cell[0] = count + 1 - (<uint64_t>1 << 32)
            if Terms is Squares:
                terms[lane] += steps[<uint32_t>count]
                high_terms[lane] -= steps[count >> 32]
                promise = base + (terms[lane] * low_size + high_terms[lane] * high_size)
            else:  # the sides are only added, so the low side's sum takes the changes of both
                terms[lane] += steps[<uint32_t>count] - steps[count >> 32]
                promise = base + high_terms[lane] - low_size - high_size + terms[lane]
            promise_at(promises, index)[lane], peaks[lane] = promise, max(promise, peaks[lane])
    for lane in range(lane_count):
        lanes[lane].peak = peaks[lane]
