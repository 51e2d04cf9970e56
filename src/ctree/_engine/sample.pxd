# The rows at one node, as a small table of their own.
#
# A row's *position* is its index in the sample. Positions are renumbered at every split, so the
# deeper the node, the smaller the memory that its search touches. It also lets a row that is
# divided among branches have a different weight in each.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ctree._engine.columns cimport Column
from ctree._engine.impurity cimport CLASSES, ROWS, SQUARES, SUM, TARGET_WIDTH, WEIGHT
from ctree._engine.nodes cimport Shape


cdef enum:
    GAP_KEY = 0xFFFFFFFF
    SHORT_BITS = 16  # a *short* sample has positions that fit in these
    GAP_RANK = (1 << SHORT_BITS) - 1  # in a column that was keyed
    TILE_ROWS = 512  # few enough to stay in the cache from one pass over them to the next
    MANY = 1 << 30  # the variety of a column that has too many values to be coded
    CROWDED = MANY + 1  # and of a crowded one, which is sorted from the root


cdef struct Packing:
    # Where a coded column's codes are; see packing.pxd.
    Py_ssize_t host
    int shift
    uint32_t mask


cdef struct Seat:
    # A column's place on the panel; see panel.pxd.
    Py_ssize_t column
    Py_ssize_t lane
    const uint8_t* cells  # the lane's
    Py_ssize_t stride
    uint8_t lowest  # the byte of code 0
    uint8_t value_count  # and so the gaps' code
    Py_ssize_t first_cut
    Py_ssize_t cut_count


cdef struct Keying:
    # How a keyed column's keys were made, and what they are like.
    double origin  # what they measure from
    double decimal_scale  # a power of ten that seems to make the values whole, or 1
    bint is_exact  # no two values share a key
    uint32_t pile_key  # that of a value which very many rows share, as zero often is; or GAP_KEY
    double pile_value
    bint is_crowded  # many rows share keys apart from the pile's, and bins could not part them
    bint is_even  # equal ranges of keys hold like numbers of rows


cdef struct Attribute:
    # How a column is indexed. Each sample has one list of `count` entries for it, in one form:
    #   coded: for each position the index of its value, and value_count for a gap;
    #   keyed, if values is NULL: for each position its key, and GAP_KEY for a gap;
    #   sorted: the positions in ascending order of value, gaps last. In a short sample an entry has
    #     a *rank* above its position, which equal values share: the code, if the column was coded.
    #   sparse: sorted, and without the rows of one common value; see sparse.pxd.
    # A coded or keyed list may come to be sorted, and then so are those of all the nodes below.
    # A column that has a seat has values and codes, but leaves its lists unused.
    const Column* source
    Shape shape
    bint has_gaps
    bint has_many_ties  # a guess, which bears only on speed
    Py_ssize_t variety  # its value_count, MANY, CROWDED, or 0 if it is never to be sorted

    Py_ssize_t value_count
    double* values  # ascending, then NaN
    Packing packing
    Seat* seat  # or NULL
    bint is_sparse
    uint32_t common_code  # that a sparse list leaves out; common at the root, if not at every node

    Keying keying
    # A bit by row, clear if no other row has its value. It stands in for ranks, so it is NULL
    # unless the column was sorted at a root that is not short.
    uint8_t* twins


cdef struct Sample:
    Py_ssize_t count
    uint32_t* rows  # the row of the training table at each position
    double* weights  # NULL when all are 1
    uint32_t* lists
    Py_ssize_t list_stride
    Py_ssize_t least_sorted  # the lists of columns with this variety or more are sorted
    # How many of an entry's low bits hold its position: as many as the root needs, until
    # `order_lists` finds the sample short and makes them SHORT_BITS.
    int position_bits

    # Outcomes, filled anew at each node. One of the two is NULL.
    uint16_t* labels  # numbered among the classes present, so absent ones cost nothing
    double* targets  # less their mean, so sums of squares keep their digits
    Py_ssize_t class_count


cdef inline bint is_sorted(const Attribute* attribute, const Sample* sample) noexcept nogil:
    return attribute.variety >= sample.least_sorted


cdef inline bint has_keys(const Sample* sample) noexcept nogil:
    """Say if the columns that started keyed, should there be any, still are."""
    return sample.least_sorted == CROWDED


cdef inline bint is_keyed(const Attribute* attribute, const Sample* sample) noexcept nogil:
    return attribute.values == NULL and not (attribute.is_sparse or is_sorted(attribute, sample))


cdef inline bint is_exact_key(const Attribute* attribute, uint32_t key) noexcept nogil:
    return attribute.keying.is_exact or key == attribute.keying.pile_key


cdef inline bint is_short(Py_ssize_t count) noexcept nogil:
    return count < 1 << SHORT_BITS


cdef inline Py_ssize_t tile_count(Py_ssize_t row_count) noexcept nogil:
    return (row_count + TILE_ROWS - 1) // TILE_ROWS


cdef inline Py_ssize_t tile_length(Py_ssize_t row_count, Py_ssize_t tile) noexcept nogil:
    return min(row_count - tile * TILE_ROWS, <Py_ssize_t>TILE_ROWS)


cdef inline bint has_ranks(const Sample* sample) noexcept nogil:
    """Say if its sorted lists carry ranks."""
    return sample.position_bits == SHORT_BITS


cdef inline uint32_t position_mask(const Sample* sample) noexcept nogil:
    return (<uint32_t>1 << sample.position_bits) - 1


cdef inline bint ranks_differ(uint32_t entry, uint32_t other) noexcept nogil:
    return (entry ^ other) >> SHORT_BITS != 0


cdef inline bint ranks_as_gap(const Attribute* attribute, uint32_t entry) noexcept nogil:
    return entry >> SHORT_BITS == (GAP_RANK if attribute.values == NULL else attribute.value_count)


cdef inline void mark_twin(const Attribute* attribute, uint32_t row) noexcept nogil:
    attribute.twins[row >> 3] |= 1 << (row & 7)


cdef inline bint may_have_twin(const Attribute* attribute, uint32_t row) noexcept nogil:
    return attribute.twins == NULL or attribute.twins[row >> 3] >> (row & 7) & 1


cdef inline uint32_t* list_of(const Sample* sample, Py_ssize_t column) noexcept nogil:
    return sample.lists + column * sample.list_stride


cdef inline uint32_t row_at(
    const Sample* sample, Py_ssize_t column, Py_ssize_t place
) noexcept nogil:
    """Return the training row at a place in a sorted list."""
    return sample.rows[list_of(sample, column)[place] & position_mask(sample)]


cdef inline double weight_at(const Sample* sample, Py_ssize_t position) noexcept nogil:
    return 1.0 if sample.weights == NULL else sample.weights[position]


cdef inline Py_ssize_t width_of(const Sample* sample) noexcept nogil:
    return TARGET_WIDTH if sample.labels == NULL else CLASSES + sample.class_count


cdef inline void add_row(
    const Sample* sample, Py_ssize_t position, double* statistics
) noexcept nogil:
    cdef double weight = weight_at(sample, position), target
    statistics[ROWS] += weight > 0
    statistics[WEIGHT] += weight
    if sample.labels != NULL:
        statistics[CLASSES + sample.labels[position]] += weight
    else:
        target = sample.targets[position]
        statistics[SUM] += weight * target
        statistics[SQUARES] += weight * target * target


cdef inline void take_part(
    Sample* part, const Sample* sample, Py_ssize_t start, Py_ssize_t count
) noexcept nogil:
    part[0] = sample[0]
    part.count, part.rows, part.lists = count, sample.rows + start, sample.lists + start
    if sample.weights != NULL:
        part.weights = sample.weights + start
    if sample.labels != NULL:
        part.labels = sample.labels + start
    else:
        part.targets = sample.targets + start


cdef inline void inherit_order(Sample* sample, const Sample* parent) noexcept nogil:
    sample.least_sorted, sample.position_bits = parent.least_sorted, parent.position_bits


cdef inline Py_ssize_t list_stride_for(Py_ssize_t count) noexcept nogil:
    # An odd number of cache lines, lest the columns of a small node all share one cache set.
    return (count + 15) // 16 * 16 | 16


cdef inline size_t sample_size(
    Py_ssize_t count, Py_ssize_t column_count, bint is_weighted, bint is_regression
) noexcept nogil:
    """Return the bytes that `lay_out` needs."""
    return list_stride_for(count) * (
        (is_weighted + is_regression) * sizeof(double)
        + (1 + column_count) * sizeof(uint32_t)
        + (not is_regression) * sizeof(uint16_t)
    )


cdef inline Sample lay_out(
    void* memory, Py_ssize_t count, Py_ssize_t column_count, bint is_weighted, bint is_regression
) noexcept nogil:
    cdef Sample sample
    cdef Py_ssize_t stride = list_stride_for(count)
    sample.count, sample.list_stride, sample.class_count = count, stride, 0
    sample.least_sorted, sample.position_bits = CROWDED, SHORT_BITS
    while count >> sample.position_bits:
        sample.position_bits += 1
    sample.weights = <double*>memory if is_weighted else NULL
    sample.targets = <double*>memory + is_weighted * stride if is_regression else NULL
    sample.rows = <uint32_t*>(<double*>memory + (is_weighted + is_regression) * stride)
    sample.lists = sample.rows + stride
    sample.labels = NULL if is_regression else <uint16_t*>list_of(&sample, column_count)
    return sample
