# Screens: loops that bound the gain of the cut after each of a stretch of sorted rows.
#
# They have no branches to guess and never look at a value, so they do not know a real cut from one
# between equal values. They differ by what the rows carry. Each writes `promises` and finds the
# highest, the *peak*.

from libc.math cimport INFINITY
from libc.stdint cimport UINT16_MAX, int32_t, int64_t, uint16_t, uint32_t, uint64_t

from ctree._engine.impurity cimport (
    CLASSES, GINI, WEIGHT, Measure, class_term, copy, x_log_x,
)
from ctree._engine.judging cimport Whole, balance_of, deviation_of
from ctree._engine.memory cimport Arena
from ctree._engine.sample cimport Sample, ranks_differ, position_mask


cdef enum:
    LONGEST_STRETCH = 1024
    LANES = 4  # each addition waits for the last, so the shortest loop takes several lists at once
    MOST_CLASSES_FOR_CHI_SQUARED = 10  # beyond them it lets too many cuts through


cdef enum Method:
    BY_DEVIATION  # one component
    BY_DEVIATIONS  # many classes, weighted
    BY_TERMS  # very many classes, weighted, by entropy: keeps the gain itself up to date
    BY_COUNTS  # classes, unweighted: looks the gain itself up in the measure's table


cdef struct Lane:
    const uint32_t* entries
    double peak


cdef struct OneLane:
    Lane[1] lanes


cdef struct AllLanes:
    Lane[LANES] lanes


ctypedef fused Road:
    OneLane
    AllLanes

ctypedef fused Outcome:
    uint16_t
    double


cdef struct Screen:
    Method method
    Py_ssize_t count
    const Measure* measure
    const Whole* whole
    const double* before  # the low side at the start of the stretch
    double* promises  # one stretch for each lane
    Py_ssize_t room  # for the promises of one

    # By row of the stretch. Without weights these depend only on the row's number, so all columns
    # of a node share them, and no division is left in the loop.
    double* factors

    # By class.
    double* class_weights
    uint64_t* counts  # rows on the low side; in the upper half, those on the high side less one
    uint64_t* start_counts
    double low_terms
    double high_terms


cdef inline int equip_screen(
    Screen* screen, Arena arena, Py_ssize_t most_rows, Py_ssize_t most_classes
) except -1 nogil:
    screen.room = min(most_rows, <Py_ssize_t>LONGEST_STRETCH) | 8
    screen.promises, screen.factors = arena.doubles(LANES * screen.room), arena.doubles(screen.room)
    screen.class_weights = arena.doubles(most_classes)
    screen.counts = <uint64_t*>arena.reserve(most_classes * sizeof(uint64_t))
    screen.start_counts = <uint64_t*>arena.reserve(most_classes * sizeof(uint64_t))
    return 0


cdef inline void prepare_screen(
    Screen* screen, const Measure* measure, const Whole* whole, const double* before,
    const Sample* sample, Py_ssize_t count,
) noexcept nogil:
    """Get ready for any number of stretches that start from the same low side."""
    cdef double total = whole.total[WEIGHT], low = before[WEIGHT], scale = whole.scales[0] * total
    cdef int32_t index
    screen.measure, screen.whole, screen.before, screen.count = measure, whole, before, count
    screen.method = BY_DEVIATION if whole.component_count == 1 else BY_DEVIATIONS
    if sample.weights != NULL:
        if measure.criterion != GINI and whole.component_count > MOST_CLASSES_FOR_CHI_SQUARED:
            screen.method = BY_TERMS
            sum_terms(screen)
        return
    if sample.labels != NULL and (measure.criterion != GINI or whole.component_count > 1):
        prepare_counts(screen)
        return
    for index in range(1, <int32_t>count + 1):
        screen.factors[index - 1] = scale / ((low + index) * (total - low - index))


cdef inline void sum_terms(Screen* screen) noexcept nogil:
    cdef const double* total = screen.whole.total
    cdef Py_ssize_t index
    screen.low_terms = screen.high_terms = 0
    for index in range(CLASSES, screen.measure.width):
        screen.low_terms += class_term(screen.measure, screen.before[index])
        screen.high_terms += class_term(screen.measure, total[index] - screen.before[index])


cdef inline void prepare_counts(Screen* screen) noexcept nogil:
    cdef int64_t low, high
    cdef Py_ssize_t index
    screen.method = BY_COUNTS
    sum_terms(screen)
    for index in range(CLASSES, screen.measure.width):
        low = <int64_t>screen.before[index]
        high = <int64_t>screen.whole.total[index] - low
        screen.start_counts[index - CLASSES] = low + (<uint64_t>(high - 1) << 32)


cdef inline double run_screen(
    const Screen* screen, const Sample* sample, const uint32_t* entries
) noexcept nogil:
    cdef OneLane road
    if screen.method == BY_COUNTS:
        return by_counts(screen, sample, entries)
    if screen.method == BY_DEVIATION:
        road.lanes[0].entries = entries
        run_lanes(screen, sample, &road)
        return road.lanes[0].peak
    if screen.method == BY_TERMS:
        return by_terms(screen, sample, entries)
    return by_deviations(screen, sample, entries)


cdef inline void run_lanes(const Screen* screen, const Sample* sample, Road* road) noexcept nogil:
    if sample.labels == NULL:
        by_deviation(screen, sample, sample.targets, road)
    else:
        by_deviation(screen, sample, sample.labels, road)


cdef inline double drop_ties(
    const Screen* screen, const uint32_t* entries, Py_ssize_t lane
) noexcept nogil:
    """Withdraw the promises between equal ranks, and return the highest of the rest."""
    cdef double* promises = screen.promises + lane * screen.room
    cdef double[2] changes = [-INFINITY, 0]
    cdef double peak = -INFINITY
    cdef Py_ssize_t index
    for index in range(screen.count):
        promises[index] += changes[ranks_differ(entries[index], entries[index + 1])]
        peak = max(promises[index], peak)
    return peak


cdef inline void by_deviation(
    const Screen* screen, const Sample* sample, const Outcome* outcomes, Road* road
) noexcept nogil:
    cdef double total_weight = screen.whole.total[WEIGHT], low_weight = screen.before[WEIGHT]
    cdef double mean = screen.whole.means[0], scale = screen.whole.scales[0] * total_weight
    cdef double start = deviation_of(screen.whole, screen.before, 0), step, factor, promise
    cdef double[LANES] deviations = [start, start, start, start], peaks = [0, 0, 0, 0]
    cdef double[2] class_steps = [1 - mean, -mean]
    cdef const double* weights = sample.weights if Road is OneLane else NULL
    cdef Py_ssize_t index, lane, position, lane_count = sizeof(Road) // sizeof(Lane)
    cdef uint32_t mask = position_mask(sample) if Road is OneLane else UINT16_MAX
    for index in range(screen.count):
        factor = screen.factors[index] if weights == NULL else 0
        for lane in range(lane_count):
            position = road.lanes[lane].entries[index] & mask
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
            screen.promises[lane * screen.room + index] = promise
            peaks[lane] = max(promise, peaks[lane])
    for lane in range(lane_count):
        road.lanes[lane].peak = peaks[lane]


cdef inline double by_deviations(
    const Screen* screen, const Sample* sample, const uint32_t* entries
) noexcept nogil:
    """With the square of each deviation expanded, a row changes one term of each sum."""
    cdef const double* means = screen.whole.means
    cdef const double* scales = screen.whole.scales
    cdef double* class_weights = screen.class_weights
    cdef double* promises = screen.promises
    cdef double total_weight = screen.whole.total[WEIGHT], low_weight = screen.before[WEIGHT]
    cdef double squares = 2e-14 * total_weight * total_weight  # covers the expansion's rounding
    cdef double products = 0, mean_squares = 0, peak = 0, weight, spread
    cdef Py_ssize_t index
    cdef uint16_t label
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
        promises[index] = spread * (total_weight / balance_of(total_weight, low_weight))
        peak = max(promises[index], peak)
    return peak


cdef inline double by_terms(
    const Screen* screen, const Sample* sample, const uint32_t* entries
) noexcept nogil:
    cdef const Measure* measure = screen.measure
    cdef const double* total = screen.whole.total
    cdef double terms = screen.whole.cost + screen.low_terms + screen.high_terms, peak = 0
    cdef double low_weight = screen.before[WEIGHT], weight, low, high
    cdef Py_ssize_t index, label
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
        screen.promises[index] = (
            terms - x_log_x(measure, low_weight) - x_log_x(measure, total[WEIGHT] - low_weight)
        )
        peak = max(screen.promises[index], peak)
    return peak


cdef inline double saving_of(const Measure* measure, Py_ssize_t rows, double terms) noexcept nogil:
    """Return a side's cost, negated, given its Σ class terms. Gini's leaves out the row count."""
    if measure.criterion == GINI:
        return terms * measure.size_terms[rows]
    return terms - measure.size_terms[rows]


cdef inline double by_counts(
    const Screen* screen, const Sample* sample, const uint32_t* entries
) noexcept nogil:
    cdef Measure measure = screen.measure[0]  # so that its fields may stay in registers
    cdef const uint16_t* labels = sample.labels
    cdef uint64_t* counts = screen.counts
    cdef double* promises = screen.promises
    cdef double low_terms = screen.low_terms, high_terms = screen.high_terms, peak = 0, promise
    cdef Py_ssize_t low = <Py_ssize_t>screen.before[WEIGHT] + 1, index, label
    cdef Py_ssize_t high = <Py_ssize_t>screen.whole.total[WEIGHT] - low
    cdef double cost = screen.whole.cost - (low + high if measure.criterion == GINI else 0)
    cdef uint64_t count
    cdef uint32_t mask = position_mask(sample)
    for index in range(sample.class_count):
        counts[index] = screen.start_counts[index]
    for index in range(screen.count):
        label = labels[entries[index] & mask]
        count = counts[label]
        counts[label] = count + 1 - (<uint64_t>1 << 32)
        low_terms += measure.term_steps[<uint32_t>count]
        high_terms -= measure.term_steps[count >> 32]
        promise = promises[index] = cost + (
            saving_of(&measure, low + index, low_terms)
            + saving_of(&measure, high - index, high_terms)
        )
        peak = max(promise, peak)
    return peak
