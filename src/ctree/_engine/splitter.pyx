"""Find a node's best split: bound its columns, search the likeliest, and then its rivals."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy

from ctree._engine.counting cimport Table
from ctree._engine.crew cimport Hand, Errand, carry_out
from ctree._engine.drawing cimport draw_columns
from ctree._engine.glancing cimport glance
from ctree._engine.judging cimport convene, place_whole
from ctree._engine.nodes cimport LEVELS, Shape
from ctree._engine.polling cimport Nominee
from ctree._engine.sample cimport Attribute, has_keys, is_keyed, list_of, width_of
from ctree._engine.screening cimport forget_glance
from ctree._engine.selection cimport select
from ctree._engine.summary cimport write_total
from ctree._engine.tallying cimport Teller

# Efforts, counted in searches of a keyed column that keep next to no rows.
cdef double EFFORT_TO_KEEP_ALL = 6
cdef double USUAL_EFFORT = 2.5  # what the winner alone may take
cdef double SAVING_PER_COLUMN = 0.7  # that is keyed and not sorted


@cython.final
cdef class Splitter:
    """Searches the columns of one node at a time."""

    def __cinit__(self, Dataset dataset, Crew crew):
        cdef Py_ssize_t count = dataset.column_count
        self.dataset, self.crew, self.arena = dataset, crew, Arena()
        place_whole(&self.judge.whole, self.arena.doubles(3 * dataset.width), dataset.width)
        self.candidates = <Candidate*>self.arena.reserve_zeros(count * sizeof(Candidate))
        self.columns = <Py_ssize_t*>self.arena.reserve(count * sizeof(Py_ssize_t))
        self.contenders = <Py_ssize_t*>self.arena.reserve(count * sizeof(Py_ssize_t))
        self.draw = <Py_ssize_t*>self.arena.reserve(count * sizeof(Py_ssize_t))
        self.floors, self.ceilings = self.arena.doubles(count), self.arena.doubles(count)
        self.columns_per_node = count
        if dataset.panel is not None:
            self.poll = Poll(dataset, Teller(dataset, crew.hand.watch))
        memcpy(self.columns, dataset.listed, dataset.listed_count * sizeof(Py_ssize_t))

    cdef const Judge* judge_node(self, const Task* task) noexcept nogil:
        write_total(task, self.dataset, self.judge.whole.total)
        convene(&self.judge, &self.rules, width_of(&task.sample), task.node.value[0])
        return &self.judge

    cdef Py_ssize_t find_split(
        self, Task* task, Py_ssize_t most_branches, Arena tree_arena
    ) except -2 nogil:
        self.sample = &task.sample
        self.judge_node(task)
        self.judge.most_branches = most_branches
        cdef Py_ssize_t winner = (
            search_drawn_columns(self, task) if self.poll is None else search_with_panel(self, task)
        )
        if winner < 0:
            return winner
        cdef Shape shape = self.dataset.attributes[winner].shape
        task.split = self.candidates[winner]
        task.sifts_poorly = has_keys(self.sample) and sifted_poorly(self)
        self.crew.hand.searcher.write_split(
            task.node, &self.judge, winner, shape,
            tabulate(self, winner) if shape == LEVELS else NULL, &task.split, tree_arena,
        )
        return winner


cdef inline const Table* tabulate(Splitter splitter, Py_ssize_t column) noexcept nogil:
    cdef const Attribute* attribute = &splitter.dataset.attributes[column]
    if attribute.seat != NULL:
        return splitter.poll.tabulate(attribute)
    return splitter.crew.hand.searcher.counter.tabulate(
        attribute, splitter.sample, list_of(splitter.sample, column), splitter.judge.whole.total
    )


cdef inline Py_ssize_t search_drawn_columns(Splitter splitter, const Task* task) except -2 nogil:
    """Search the node's columns. If they are a draw and offer nothing, go on to the next drawn."""
    cdef Py_ssize_t total = splitter.dataset.column_count, drawn = splitter.columns_per_node
    if drawn < total:
        draw_columns(task.seed, total, drawn, splitter.draw, splitter.columns)
    cdef Py_ssize_t winner = search_columns(splitter, drawn, -INFINITY)
    while winner < 0 and drawn < total:
        splitter.columns[0] = splitter.draw[drawn]
        winner = search_columns(splitter, 1, -INFINITY)
        drawn += 1
    return winner


cdef inline Py_ssize_t search_with_panel(Splitter splitter, Task* task) except -2 nogil:
    """Let the listed columns try to beat the panel's nominee, which is searched only if it wins."""
    cdef Nominee nominee
    splitter.poll.nominate(task, &splitter.judge, &nominee)
    cdef double bar = nominee.gain - splitter.judge.margin
    cdef Py_ssize_t count = splitter.dataset.listed_count
    cdef Py_ssize_t rival = search_columns(splitter, count, bar) if count else -1
    if nominee.column < 0 or (rival >= 0 and beats(splitter, rival, nominee)):
        return rival
    cdef Shape shape = splitter.dataset.attributes[nominee.column].shape
    if shape != LEVELS:  # those are searched as they are written
        splitter.crew.hand.searcher.search_table(
            &splitter.judge, shape, tabulate(splitter, nominee.column), bar,
            &splitter.candidates[nominee.column],
        )
    return nominee.column


cdef inline bint beats(Splitter splitter, Py_ssize_t column, Nominee nominee) noexcept nogil:
    cdef double lead = splitter.candidates[column].gain - nominee.gain
    cdef double tolerance = splitter.judge.tolerance
    return lead >= -tolerance if column < nominee.column else lead > tolerance


cdef inline Py_ssize_t search_columns(
    Splitter splitter, Py_ssize_t count, double bar
) except -2 nogil:
    cdef Py_ssize_t index, cells = splitter.sample.count + splitter.judge.measure.width
    splitter.column_count, splitter.favourite, splitter.bar = count, -1, bar
    for index in range(count):
        splitter.ceilings[splitter.columns[index]] = INFINITY
    if not needs_every_score(splitter):
        find_favourite(splitter)
    if splitter.favourite >= 0:  # an earlier column may still tie with it, and so win
        if awaits_search(splitter, splitter.favourite):
            search_one(splitter, splitter.crew.hand, splitter.favourite, bar)
        forget_glance(&splitter.crew.hand.searcher.scan.screen)  # in case no stretch was scanned
        bar = max(splitter.candidates[splitter.favourite].gain - splitter.judge.margin, bar)
        splitter.bar = bar
    list_contenders(splitter)
    count = splitter.contender_count
    carry_out(splitter.crew, Errand(search_contender, <void*>splitter, count, cells))
    return select(
        &splitter.judge, splitter.dataset.attributes, splitter.candidates, splitter.contenders,
        count,
    )


cdef inline bint is_large(Splitter splitter) noexcept nogil:
    """Say if threads would share the contenders. It must not depend on whether there are any."""
    cdef Py_ssize_t cells = splitter.sample.count + splitter.judge.measure.width
    return cells * splitter.contender_count >= splitter.crew.parallel_cells


cdef inline bint needs_every_score(Splitter splitter) noexcept nogil:
    return splitter.scores_every_column or splitter.rules.by_ratio


cdef inline bint awaits_search(Splitter splitter, Py_ssize_t column) noexcept nogil:
    """Say if `find_favourite` left a column's best split unknown."""
    return (
        not has_keys(splitter.sample)
        or needs_every_score(splitter)
        or is_keyed(&splitter.dataset.attributes[column], splitter.sample)
    )


cdef inline int find_favourite(Splitter splitter) except -1 nogil:
    """Put ceilings on the columns' gains where that is cheap, and note the likeliest winner."""
    cdef Py_ssize_t index, column, count = splitter.column_count
    cdef double highest = -INFINITY
    if not has_keys(splitter.sample):
        splitter.favourite = glance(
            &splitter.crew.hand.searcher.scan, &splitter.judge, splitter.dataset.attributes,
            splitter.sample, splitter.columns, count, splitter.ceilings,
        )
        return 0
    carry_out(splitter.crew, Errand(bound_column, <void*>splitter, count, splitter.sample.count))
    for index in range(count):
        column = splitter.columns[index]
        if splitter.floors[column] > highest:
            splitter.favourite, highest = column, splitter.floors[column]
    return 0


cdef int bound_column(void* owner, Hand hand, Py_ssize_t index) except -1 nogil:
    bound_one(<Splitter>owner, hand, (<Splitter>owner).columns[index])
    return 0


cdef inline void bound_one(Splitter splitter, Hand hand, Py_ssize_t column) noexcept nogil:
    """Bound a keyed column by its bins. Search any other, which costs no more."""
    cdef const Attribute* attribute = &splitter.dataset.attributes[column]
    cdef const Sample* sample = splitter.sample
    hand.bar = max(hand.bar, splitter.bar)
    if is_keyed(attribute, sample):
        hand.searcher.bound_column(
            &splitter.judge, attribute, sample, list_of(sample, column), hand.bar
        )
        splitter.floors[column] = hand.searcher.sieve.floor
        splitter.ceilings[column] = hand.searcher.sieve.ceiling
    else:
        # How a scan sums its rows depends on the bar, which differs among threads.
        search_one(splitter, hand, column, -INFINITY if attribute.values == NULL else hand.bar)
        splitter.floors[column] = splitter.ceilings[column] = splitter.candidates[column].gain
    hand.bar = max(hand.bar, splitter.floors[column] - splitter.judge.margin)


cdef inline void list_contenders(Splitter splitter) noexcept nogil:
    """List the columns that may clear the bar. None after a perfect favourite can beat it."""
    cdef Py_ssize_t index, column, count = 0
    cdef double perfect = splitter.judge.whole.cost - splitter.judge.tolerance
    cdef double least = splitter.bar - splitter.judge.tolerance / 2
    for index in range(splitter.column_count):
        column = splitter.contenders[count] = splitter.columns[index]
        count += (splitter.ceilings[column] > least) | (column == splitter.favourite)
        if column == splitter.favourite and splitter.candidates[column].gain >= perfect:
            break
    splitter.contender_count = count


cdef int search_contender(void* owner, Hand hand, Py_ssize_t index) except -1 nogil:
    search_in_turn(<Splitter>owner, hand, (<Splitter>owner).contenders[index])
    return 0


cdef inline void search_in_turn(Splitter splitter, Hand hand, Py_ssize_t column) noexcept nogil:
    """Search a column, which need only try to beat those before it."""
    if column != splitter.favourite and awaits_search(splitter, column):
        search_one(splitter, hand, column, max(hand.bar, splitter.bar))
    cdef double gain = splitter.candidates[column].gain
    # In a large node, not even a last digit may depend on which columns a thread happened to see.
    if gain > hand.bar and not (needs_every_score(splitter) or is_large(splitter)):
        hand.bar = gain + splitter.judge.tolerance


cdef inline void search_one(
    Splitter splitter, Hand hand, Py_ssize_t column, double bar
) noexcept nogil:
    cdef const Judge* judge = &splitter.judge
    cdef const Sample* sample = splitter.sample
    cdef Candidate* candidate = &splitter.candidates[column]
    candidate.gain, candidate.kept_count = -INFINITY, 0
    if min(splitter.ceilings[column] + judge.tolerance / 2, judge.whole.cost) > bar:
        hand.searcher.search_column(
            judge, &splitter.dataset.attributes[column], sample, list_of(sample, column),
            bar, candidate,
        )


cdef bint sifted_poorly(Splitter splitter) noexcept nogil:
    """Say if the bins ruled out so little that sorted lists would have been quicker."""
    cdef Py_ssize_t index, kept
    cdef const Attribute* attribute
    cdef double balance = USUAL_EFFORT
    for index in range(splitter.column_count):
        attribute = &splitter.dataset.attributes[splitter.columns[index]]
        balance += SAVING_PER_COLUMN * is_keyed(attribute, splitter.sample)
    for index in range(splitter.contender_count):
        kept = splitter.candidates[splitter.contenders[index]].kept_count
        balance -= (kept > 0) + EFFORT_TO_KEEP_ALL * kept / splitter.sample.count
    return balance < 0
