"""Grow a tree: split the next waiting node, and make those of its children wait that can split."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t

from ctree._engine.columns cimport Column
from ctree._engine.drawing cimport child_seed
from ctree._engine.flattening cimport Grown
from ctree._engine.folding cimport assign_guests, copy_rows, list_guests, part_guests
from ctree._engine.frontier cimport release
from ctree._engine.housing cimport house
from ctree._engine.judging cimport SURROGATE, Rules, rules_of
from ctree._engine.limits cimport gains_enough, limits_of, may_split, priority_of
from ctree._engine.moving cimport move_lists, move_rows
from ctree._engine.nodes cimport NO_VALUE, Test, new_leaves
from ctree._engine.ordering cimport order_lists
from ctree._engine.partition cimport Branch
from ctree._engine.sample cimport Attribute, row_at
from ctree._engine.summary cimport summarise
from ctree._engine.twigs cimport RowSet, Shoot

cdef enum:
    # In bytes: a fit's allowance, less what else remains when the tree is flattened.
    ROOM_PER_CELL = 8
    ROOM_PER_ROW = 48


@cython.final
cdef class Builder:
    """Grows one tree from a dataset, or subtrees that another builder hands over."""

    def __cinit__(self, Dataset dataset, recipe, team, Py_ssize_t most_rows, Py_ssize_t threads):
        self.dataset, self.recipe = dataset, recipe
        self.value_width = max(dataset.class_count, 1)
        self.crew = Crew(dataset, most_rows, team, threads)
        self.splitter = Splitter(dataset, self.crew)
        self.partition = Partition(most_rows, dataset.most_branches, dataset.most_values)
        if recipe.max_features is not None:
            self.splitter.columns_per_node = min(max(recipe.max_features, 1), dataset.column_count)
        if recipe.missing == "surrogate":
            self.surrogates = SurrogateFinder(dataset, most_rows, self.crew.hand.watch)
        self.marker = Marker(recipe.selection == "gain_ratio")
        self.frontier = Frontier(recipe.max_leaf_nodes is not None)
        if allows_twigs(recipe) and self.splitter.columns_per_node == dataset.column_count:
            self.twig = Twig(self.splitter, self.marker)
        self.arena, self.owners = Arena(), []
        if dataset.row_count * bytes_per_leaf(self.value_width) > room_for_nodes(dataset):
            # Slabs are slower to come by, so as many nodes as the lists are large do without.
            self.arena.allow_slabs(most_rows * dataset.column_count * sizeof(uint32_t))
        self.children = <Task*>self.arena.reserve(dataset.most_branches * sizeof(Task))
        self.scratch = self.arena.doubles(dataset.width)

    def plant(self, tuning, rows=None):
        """Start the tree in the dataset itself, or in a copy of the rows that a mask marks."""
        cdef Task task
        cdef bint varies = self.make_root(&task, tuning, rows)
        # Guests have no lists, so they are routed by value and need each threshold at once.
        self.splitter.rules.defers_thresholds = not self.has_guests
        with nogil:
            if varies and may_split(&self.limits, task.node, 0):
                open_node(self, &task)

    def grow(self):
        """Split nodes until none waits."""
        with nogil:
            while self.frontier.stack.count:
                self.split_next()

    def harvest(self, helpers):
        """Return the tree that was planted here, given the builders that took parts of it over."""
        cdef Grown grown = Grown.__new__(Grown)
        cdef Builder builder
        cdef size_t size = 0
        grown.root, grown.value_width = self.root, self.value_width
        grown.features, grown.missing = self.dataset.features, self.recipe.missing
        grown.arenas, grown.slabs, grown.census = [], [], Census(1, 0)
        for builder in (self, *helpers):
            builder.marker.mark_all()
            grown.arenas.append(builder.arena)
            grown.slabs += builder.arena.give_up_slabs()
            size += builder.arena.taken_size
            grown.census.nodes += builder.census.nodes
            grown.census.tests += builder.census.tests
        grown.reaps = len(grown.slabs) > 0 and size > room_for_nodes(self.dataset)
        return grown

    @property
    def training_weight(self):
        return self.splitter.rules.training_weight

    cdef int make_root(self, Task* task, tuning, rows) except -1:
        cdef Rules* rules = &self.splitter.rules
        rules[0] = rules_of(self.recipe, tuning)
        self.dataset.adapt(rules)
        self.crew.parallel_cells = tuning.parallel_cells
        self.root = task.node = new_leaves(self.arena, 1, self.value_width)
        task.sample, task.storage, task.seed = self.dataset.root, NULL, self.recipe.seed
        task.depth = task.next_branch = task.serial = task.sifts_poorly = 0
        if rows is not None:
            start_fold(self, task, rows)
        if self.splitter.poll is not None:
            self.splitter.poll.teller.open_record(task)
        cdef bint varies = summarise(task, self.dataset, rules.measure, self.scratch)
        rules.training_weight = task.node.weight
        rules.training_class_count = task.sample.class_count
        if self.dataset.part is not None:
            rules.training_weight, rules.training_class_count, _ = self.dataset.part
        rules.min_weight_leaf = self.recipe.min_weight_fraction_leaf * rules.training_weight
        self.limits = limits_of(self.recipe, rules)
        return varies

    cdef int split_next(self) except -1 nogil:
        cdef Task task
        self.frontier.pop(&task)
        try:
            if task.next_branch or task.split.branch_count - 1 <= self.limits.spare_leaves:
                split(self, &task)
            elif self.limits.spare_leaves:  # it has too many branches by now, so find one that fits
                open_node(self, &task)
        finally:
            release(task.storage)
        return 0


cdef inline bint allows_twigs(recipe) except -1:
    """A twig is grown in one go, by gain alone, and keeps no lists to find surrogates in."""
    return (
        recipe.max_leaf_nodes is None
        and recipe.selection == "gain"
        and recipe.missing != "surrogate"
    )


cdef inline size_t bytes_per_leaf(Py_ssize_t value_width) noexcept:
    return sizeof(Test) + 2 * (sizeof(Node) + value_width * sizeof(double))


cdef inline size_t room_for_nodes(Dataset dataset) noexcept:
    """Return how large the nodes may be and still exist beside the arrays, which is quicker."""
    return dataset.row_count * (ROOM_PER_CELL * dataset.column_count + ROOM_PER_ROW)


cdef int start_fold(Builder builder, Task* task, rows) except -1:
    cdef Arena arena = Arena()
    builder.owners.append(arena)
    task.sample = copy_rows(builder.dataset, rows, builder.partition, builder.crew, arena)
    if builder.surrogates is not None:
        task.guests = list_guests(rows, arena)
        builder.has_guests = task.guests.count > 0
    return 0


cdef inline bint stays_open(Builder builder, Task* task) noexcept nogil:
    """Describe a new node, and say if it may be split."""
    cdef bint varies = summarise(
        task, builder.dataset, builder.splitter.rules.measure, builder.scratch
    )
    if varies and may_split(&builder.limits, task.node, task.depth):
        return True
    builder.settled_weight += task.node.weight
    return False


cdef inline bint accepts_split(Builder builder, const Task* task, bint was_found) noexcept nogil:
    if was_found and gains_enough(&builder.limits, &builder.splitter.judge, task.split.gain):
        return True
    builder.settled_weight += task.node.weight
    return False


cdef inline int open_node(Builder builder, Task* task) except -1 nogil:
    """Find a node's split, and make it wait its turn if that is worth making."""
    cdef Py_ssize_t most_branches = builder.limits.spare_leaves + 1
    cdef Shoot shoot
    order_lists(task, builder.limits.max_depth - task.depth, builder.splitter)
    if builder.twig is not None and builder.twig.start(&task.sample, &shoot):
        return grow_shoot(builder, task, &shoot)
    cdef Py_ssize_t column = builder.splitter.find_split(task, most_branches, builder.arena)
    if not accepts_split(builder, task, column >= 0):
        return 0
    if builder.frontier.is_best_first:
        task.priority = priority_of(&builder.splitter.judge, task.split.gain)
    return builder.frontier.push(task)


cdef int grow_shoot(Builder builder, Task* task, const Shoot* shoot) except -1 nogil:
    """Grow all that is below a node of a twig. Its few levels take turns in the one task."""
    cdef RowSet rows = builder.twig.find_split(task, shoot, builder.arena)
    if not accepts_split(builder, task, rows != 0):
        return 0
    make_inner(builder, task)
    cdef Node* children = task.node.children
    cdef Py_ssize_t branch, depth = task.depth + 1
    cdef Shoot child
    for branch in range(2):
        task.node, task.depth = &children[branch], depth
        builder.twig.gather(rows, &task.sample)
        if stays_open(builder, task):
            builder.twig.sprout(shoot, rows, &task.sample, &child)
            grow_shoot(builder, task, &child)
        rows ^= shoot.rows
    return 0


cdef inline int split(Builder builder, Task* task) except -1 nogil:
    """Make the next of a node's children: nearly always all of them."""
    if not task.next_branch:
        make_inner(builder, task)
    assign_rows(builder, task)
    if not task.next_branch:
        builder.census.tests += task.node.test_count - 1  # its surrogates
    builder.partition.plan(
        task.split.branch_count, task.next_branch, builder.splitter.rules.measure.negligible
    )
    cdef Py_ssize_t branch, first = task.next_branch, last = builder.partition.last
    if last < task.split.branch_count:
        task.next_branch, task.priority = last, INFINITY
        builder.frontier.push(task)
    for branch in range(first, last):
        start_child(builder, task, branch)
    if builder.has_guests:
        part_guests(
            task.node, builder.dataset.columns.items, task.guests, &builder.children[0].guests,
            &builder.children[1].guests,
        )
    try:
        make_children(builder, task, first, last)
    finally:
        for branch in range(first, last):
            if builder.children[branch].storage != task.storage:
                release(builder.children[branch].storage)
    return 0


cdef inline int make_inner(Builder builder, const Task* task) except -1 nogil:
    cdef Node* node = task.node
    node.children = new_leaves(builder.arena, task.split.branch_count, builder.value_width)
    node.child_count, node.test_count = task.split.branch_count, 1
    node.missing_branch = task.split.missing_branch
    node.tests.improvement = max(task.split.gain, 0.0)
    node.tests.missing_weight = task.split.missing_weight
    builder.limits.spare_leaves -= node.child_count - 1
    builder.census.nodes += node.child_count
    builder.census.tests += 1
    return 0


cdef inline int assign_rows(Builder builder, const Task* task) except -1 nogil:
    cdef Node* node = task.node
    cdef const Attribute* attribute = &builder.dataset.attributes[node.tests[0].column]
    cdef const Column* columns = builder.dataset.columns.items
    cdef bint wants_surrogates = builder.splitter.rules.missing == SURROGATE
    # In a fold, only if a guest or one of its own rows is left without a branch.
    if builder.has_guests and not assign_guests(node.tests, columns, task.guests):
        wants_surrogates = task.split.missing_weight > 0
    builder.partition.assign(
        &task.sample, attribute, node.tests, &task.split,
        NO_VALUE if wants_surrogates else node.missing_branch,
    )
    if wants_surrogates:
        builder.surrogates.complete(
            node, &task.sample, builder.partition.branch_at, builder.arena
        )
    if task.split.awaits_threshold:
        builder.marker.add(
            node.tests, attribute.source,
            row_at(&task.sample, node.tests.column, task.split.low_count - 1),
            row_at(&task.sample, node.tests.column, task.split.low_count),
        )
    return 0


cdef inline void start_child(Builder builder, const Task* parent, Py_ssize_t branch) noexcept nogil:
    cdef Task* child = &builder.children[branch]
    child.node, child.storage = &parent.node.children[branch], parent.storage
    child.depth, child.seed = parent.depth + 1, child_seed(parent.seed, branch)
    child.sifts_poorly = parent.sifts_poorly
    builder.last_serial += 1
    child.next_branch, child.serial = 0, builder.last_serial


cdef inline int make_children(
    Builder builder, const Task* parent, Py_ssize_t first, Py_ssize_t last
) except -1 nogil:
    cdef Branch* branches = builder.partition.branches
    cdef Py_ssize_t branch, final = house(
        builder.partition, builder.children, builder.dataset.column_count
    )
    cdef bint is_any_open = False
    move_rows(builder.partition, builder.crew.hand.spare)
    for branch in range(first, last):
        branches[branch].is_open = stays_open(builder, &builder.children[branch])
        is_any_open |= branches[branch].is_open
    if not is_any_open:
        return 0
    if builder.splitter.poll is not None:
        builder.splitter.poll.teller.hand_down(parent, builder.partition, builder.children)
    move_lists(builder.partition, builder.dataset, builder.crew)
    if branches[final].is_open:
        open_node(builder, &builder.children[final])
    # The last in is the first out. Nodes made in the tree's order are quicker to flatten.
    for branch in reversed(range(first, last)):
        if branches[branch].is_open and branch != final:
            open_node(builder, &builder.children[branch])
    return 0
