"""C4.5's error-based pruning: from the leaves up, keep a node, cut it, or raise a child into it."""

cimport cython
from libc.math cimport INFINITY, NAN, isnan

from ctree._engine.flattening cimport flatten
from ctree._engine.impurity cimport (
    CLASSES, ENTROPY, ROWS, WEIGHT, Measure, add, clear, copy, cost_of, new_measure,
)
from ctree._engine.judging cimport EPSILON
from ctree._engine.memory cimport Arena, Stack
from ctree._engine.nodes cimport LinkedTree, Node, make_leaf
from ctree._engine.watch cimport Watch
from ctree._pruning.cases cimport (
    Case, Cases, Dealing, Group, Span, end_dealing, groups_of, share_of, span_of,
)
from ctree._pruning.charges cimport Confidence, Notes, leaf_charge, notes_of, notes_width
from ctree._pruning.collapsing cimport collapse

from ctree._engine.team import Team

cdef double SLACK = 0.1  # the smaller tree wins unless it is charged more than this extra


cdef struct Visit:
    Dealing dealing
    bint is_stale  # the figures of its split and children are those of other rows: it was raised


def simplify(tree, training, confidence, bint subtree_raising, leaf_errors=None):
    """Collapse a C4.5 tree, and prune it unless there is no confidence. Only raising reads rows.

    If parts of the tree are pruned already, ``leaf_errors`` has their errors as grown, by node.
    """
    if tree.value.shape[1] != training.class_count:
        raise ValueError("The tree was grown on other classes.")
    cdef LinkedTree linked = LinkedTree(tree, notes_width(training.class_count))
    collapse(linked, leaf_errors)
    if confidence is not None:
        Pruner(linked, confidence, subtree_raising).prune(training)
    return flatten(linked.nodes, linked.value_width, linked.features, tree.missing)


@cython.final
cdef class Pruner:
    cdef LinkedTree linked
    cdef Py_ssize_t class_count
    cdef Confidence confidence
    cdef bint may_raise
    cdef Cases cases
    cdef bint has_gaps  # as far as is known: not before the cases are read
    cdef Measure measure
    cdef double* statistics
    cdef double* known
    cdef double* divided
    cdef Stack visits
    cdef Stack trials
    cdef Arena trial_arena
    cdef Watch watch

    def __cinit__(self, LinkedTree linked, double confidence, bint may_raise):
        from statistics import NormalDist  # slow to import

        self.linked, self.class_count, self.may_raise = linked, linked.value_width, may_raise
        self.confidence = Confidence(confidence, -NormalDist().inv_cdf(confidence))
        self.measure = new_measure(ENTROPY, CLASSES + self.class_count)
        self.statistics = linked.arena.doubles(self.measure.width)
        self.known = linked.arena.doubles(self.measure.width)
        self.divided = linked.arena.doubles(self.measure.width)
        self.visits, self.trials = Stack(sizeof(Visit)), Stack(sizeof(Dealing))
        self.trial_arena, self.watch = Arena(), Watch(Team(1).check)

    def prune(self, training):
        """Prune by the nodes' own figures, and then with the rows wherever those do not do."""
        cdef Py_ssize_t place
        for place in reversed(range(self.linked.count)):
            prune_by_counts(self, &self.linked.nodes[place])
        if not isnan(notes(self, self.linked.nodes).charge):
            return
        self.cases = Cases(training, self.linked)
        self.has_gaps = self.cases.has_gaps
        with nogil:
            enter(self, self.linked.nodes, Span(0, self.cases.columns.row_count), False)
            while self.visits.count:
                advance(self)


cdef inline double charge_of(Pruner pruner, const double* class_weights) noexcept nogil:
    return leaf_charge(pruner.confidence, class_weights, pruner.class_count)


cdef inline Notes* notes(Pruner pruner, const Node* node) noexcept nogil:
    return notes_of(node, pruner.class_count)


cdef Py_ssize_t branch_to_raise(Pruner pruner, const Node* node) noexcept nogil:
    """Return the heaviest branch, or -1 if there is nothing in it to raise."""
    cdef Py_ssize_t branch, heaviest = 0
    for branch in range(node.child_count):
        if node.children[branch].weight >= node.children[heaviest].weight - EPSILON:
            heaviest = branch
    return heaviest if pruner.may_raise and node.children[heaviest].child_count else -1


cdef void prune_by_counts(Pruner pruner, Node* node) noexcept nogil:
    """Settle a node, or leave its charge NaN if raising has to be tried at or below it."""
    if not node.child_count:
        note_leaf(pruner, node)
        return
    add_up_notes(pruner, node)
    if branch_to_raise(pruner, node) >= 0:
        notes(pruner, node).charge = NAN
    elif not isnan(notes(pruner, node).charge):
        choose(pruner, node, INFINITY)


cdef void add_up_notes(Pruner pruner, const Node* node) noexcept nogil:
    """Note a node as it stands, once its children are pruned."""
    cdef Py_ssize_t branch, width = notes_width(pruner.class_count)
    clear(<double*>notes(pruner, node), width)
    for branch in range(node.child_count):
        add(<double*>notes(pruner, node), <double*>notes(pruner, &node.children[branch]), width)


cdef bint choose(Pruner pruner, Node* node, double as_raised) noexcept nogil:
    """Cut or keep a node whose notes are added up, or else return True for raising."""
    cdef Notes* noted = notes(pruner, node)
    cdef double as_leaf = charge_of(pruner, node.value)
    if as_leaf <= min(noted.charge, as_raised) + SLACK + EPSILON:
        make_leaf(node)
        noted.charge = noted.complete_charge = as_leaf
        if pruner.has_gaps:
            noted.complete_charge = charge_of(pruner, &noted.complete_class_weights)
        return False
    return as_raised <= noted.charge + SLACK + EPSILON


cdef int enter(Pruner pruner, Node* node, Span span, bint is_stale) except -1 nogil:
    """Begin on a node. Return 1 if it is an inner one, and so is now being visited."""
    if not (is_stale or pruner.has_gaps or isnan(notes(pruner, node).charge)):
        return 0
    if span.start == span.end:  # all it had was shares that have become negligible
        make_leaf(node)
    if not node.child_count:
        note_leaf(pruner, node)
        if pruner.has_gaps:
            note_complete_cases(pruner, node, span)
        return 0
    cdef Visit* visit = <Visit*>pruner.visits.push()
    visit.is_stale = is_stale
    pruner.cases.deal(node, span, pruner.linked.arena, &visit.dealing)
    if is_stale:
        recount(pruner, &visit.dealing)
    pruner.watch.tick(4 * (span.end - span.start))
    return 1


cdef int advance(Pruner pruner) except -1 nogil:
    """Go on to the innermost visit's next child, or decide its node if it has none left."""
    cdef Visit* visit = <Visit*>pruner.visits.top()
    cdef Dealing* dealing = &visit.dealing
    cdef Node* node = dealing.node
    cdef Span span
    cdef int is_visiting
    if dealing.branch:
        span = pruner.cases.lend(dealing)
        is_visiting = enter(pruner, &node.children[dealing.branch], span, visit.is_stale)
    else:
        pruner.visits.pop()
        span = span_of(pruner.cases, dealing)
        is_visiting = decide(pruner, dealing) and enter(pruner, node, span, True)
    if not is_visiting and pruner.visits.count:
        pruner.cases.take_back(&(<Visit*>pruner.visits.top()).dealing)
    return 0


cdef int decide(Pruner pruner, const Dealing* dealing) except -1 nogil:
    """Settle a node whose children are pruned. Return 1 if one was raised, to be pruned anew."""
    cdef Node* node = dealing.node
    cdef Py_ssize_t branch = branch_to_raise(pruner, node)
    cdef Node* child = &node.children[max(branch, 0)]
    cdef double as_raised = INFINITY
    add_up_notes(pruner, node)
    if branch >= 0:
        as_raised = charge_with(pruner, child, pruner.cases.set_aside(dealing, branch))
    end_dealing(pruner.cases, dealing)
    if choose(pruner, node, as_raised):
        node.tests, node.children, node.child_count = child.tests, child.children, child.child_count
        return 1
    return 0


cdef void note_leaf(Pruner pruner, const Node* leaf) noexcept nogil:
    """Take all of a leaf's cases for complete ones."""
    cdef Notes* noted = notes(pruner, leaf)
    noted.charge = noted.complete_charge = charge_of(pruner, leaf.value)
    noted.complete_weight = leaf.weight
    copy(&noted.complete_class_weights, leaf.value, pruner.class_count)


cdef void note_complete_cases(Pruner pruner, const Node* leaf, Span span) noexcept nogil:
    cdef Notes* noted = notes(pruner, leaf)
    cdef double* class_weights = &noted.complete_class_weights
    cdef Py_ssize_t index
    cdef Case case
    clear(class_weights, pruner.class_count)
    noted.complete_weight = 0
    for index in range(span.start, span.end):
        case = pruner.cases.items[index]
        if not case.has_gap:
            class_weights[case.label] += case.weight
            noted.complete_weight += case.weight
    noted.complete_charge = charge_of(pruner, class_weights)


cdef double charge_with(Pruner pruner, const Node* node, Span span) except? -1 nogil:
    """Return a pruned subtree's charge if it had these cases besides its complete ones."""
    cdef Dealing* dealing
    cdef double charge = notes(pruner, node).complete_charge
    deal_on_trial(pruner, node, span)
    while pruner.trials.count:
        dealing = <Dealing*>pruner.trials.top()
        if dealing.branch:
            span = pruner.cases.lend(dealing)
            node = &dealing.node.children[dealing.branch]
            if span.start < span.end and node.child_count:
                deal_on_trial(pruner, node, span)
                continue
            if span.start < span.end:
                charge += added_charge(pruner, node, span)
        else:
            end_dealing(pruner.cases, <Dealing*>pruner.trials.pop())
        if pruner.trials.count:
            pruner.cases.take_back(<Dealing*>pruner.trials.top())
    pruner.trial_arena.empty()
    return charge


cdef double added_charge(Pruner pruner, const Node* leaf, Span span) noexcept nogil:
    """Return what some cases add to the charge for a leaf's complete ones."""
    cdef double* class_weights = pruner.statistics
    cdef Py_ssize_t index
    copy(class_weights, &notes(pruner, leaf).complete_class_weights, pruner.class_count)
    for index in range(span.start, span.end):
        class_weights[pruner.cases.items[index].label] += pruner.cases.items[index].weight
    return charge_of(pruner, class_weights) - notes(pruner, leaf).complete_charge


cdef int deal_on_trial(Pruner pruner, const Node* node, Span span) except -1 nogil:
    """Deal at a copy of the node, whose complete cases count towards the branches' shares."""
    cdef Node* trial = <Node*>pruner.trial_arena.take(sizeof(Node))
    cdef Dealing* dealing = <Dealing*>pruner.trials.push()
    cdef Py_ssize_t branch
    trial[0] = node[0]
    pruner.cases.deal(trial, span, pruner.trial_arena, dealing)
    cdef Group* groups = groups_of(pruner.cases, dealing)
    if dealing.divided_count:
        dealing.known_weight += notes(pruner, trial).complete_weight
        for branch in range(trial.child_count):
            groups[branch].weight += notes(pruner, &trial.children[branch]).complete_weight
    pruner.watch.tick(4 * (span.end - span.start))
    return 0


cdef void recount(Pruner pruner, const Dealing* dealing) noexcept nogil:
    """Give a raised split, and its children, the figures of the cases that it has just grouped."""
    cdef const Group* groups = groups_of(pruner.cases, dealing)
    cdef Node* node = dealing.node
    cdef Py_ssize_t branch, end = span_of(pruner.cases, dealing).end
    cdef double branch_costs = 0
    clear(pruner.known, pruner.measure.width)
    pruner.cases.count(Span(end - dealing.divided_count, end), pruner.divided)
    for branch in range(node.child_count):
        pruner.cases.count(groups[branch].span, pruner.statistics)
        add(pruner.known, pruner.statistics, pruner.measure.width)
        branch_costs += cost_of(&pruner.measure, pruner.statistics)
        describe(pruner, &node.children[branch], share_of(pruner.cases, dealing, branch))
    node.tests.improvement = max(cost_of(&pruner.measure, pruner.known) - branch_costs, 0.0)
    node.tests.missing_weight = pruner.divided[WEIGHT]


cdef void describe(Pruner pruner, Node* child, double share) noexcept nogil:
    """Give a child the statistics at hand and its share of the divided ones, unless both are 0."""
    cdef double* statistics = pruner.statistics
    cdef Py_ssize_t index
    for index in range(pruner.measure.width):
        statistics[index] += share * pruner.divided[index]
    if statistics[WEIGHT]:
        copy(child.value, statistics + CLASSES, pruner.class_count)
        child.row_count, child.weight = statistics[ROWS], statistics[WEIGHT]
        child.impurity = cost_of(&pruner.measure, statistics) / child.weight
