"""Send rows through a fitted tree."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from ctree._engine.blocks cimport BLOCK_ROWS, MOST_COLUMNS
from ctree._engine.columns cimport Column
from ctree._engine.lockstep cimport Lockstep
from ctree._engine.memory cimport Stack
from ctree._engine.nodes cimport BLEND, STOP, LinkedTree, Node, route, row_branch
from ctree._engine.packed cimport PackedTree
from ctree._engine.watch cimport Watch
from ctree._engine.window cimport Window

import numpy as np

from ctree._engine.sparse_rows import SparseRows
from ctree._engine.team import Team

cdef enum:
    FEWEST_LOCKSTEP_ROWS = 32
    # The lockstep copies every cell of a table with levels, stored or not.
    MOST_COPIED_SPARSE_COLUMNS = 200
    ROWS_PER_INTERRUPT_CHECK = 1024
    ROWS_PER_THREAD = 20_000

cdef object NO_ROWS = np.empty(0, np.intp)


cdef struct Piece:
    const Node* node
    double share


cdef struct Ending:
    Py_ssize_t row
    Py_ssize_t node
    double share


@cython.final
cdef class Router:
    """Sends rows through one tree. Build it once; any number of threads may share it."""

    cdef LinkedTree linked
    cdef PackedTree packed  # None until there are enough rows to need it
    cdef object node_numbers
    cdef double* shares  # of each node in its family, by place; NULL if no node blends

    def __cinit__(self, tree):
        self.linked = LinkedTree(tree)
        self.node_numbers = np.arange(self.linked.count)
        if not (tree.missing_branch == <int>BLEND).any():
            return
        cdef const double[:] shares = tree.share
        cdef Py_ssize_t place
        self.shares = self.linked.arena.doubles(self.linked.count)
        for place in range(self.linked.count):
            self.shares[place] = shares[self.linked.numbers[place]]

    def apply(self, table, Py_ssize_t threads=1):
        """Return the deepest node that each whole row reaches, and the rows that divide there."""
        if self._goes_singly(table):
            return self._apply_singly(Window(table, self.linked.features))
        return self._answer_together(table, self.node_numbers, threads)

    def answer(self, table, answers, Py_ssize_t threads=1):
        """Do as ``apply`` does, but give ``answers[node]`` in place of each node."""
        if len(answers) != self.linked.count:
            raise ValueError("There must be one answer for each node.")
        if self._goes_singly(table) or answers.dtype.hasobject:
            nodes, divided = self.apply(table, threads)
            return answers.take(nodes, 0), divided
        return self._answer_together(table, answers, threads)

    cdef bint _goes_singly(self, table) except -1:
        cdef Py_ssize_t column_count = len(self.linked.features)
        if column_count > MOST_COPIED_SPARSE_COLUMNS and has_sparse_levels(table):
            return True
        return table.row_count < FEWEST_LOCKSTEP_ROWS or not 0 < column_count <= MOST_COLUMNS

    cdef tuple _apply_singly(self, Window window):
        nodes = np.empty(window.row_count, np.intp)
        cdef Py_ssize_t[::1] view = nodes
        cdef const Node* node
        cdef Py_ssize_t row, shown
        cdef list divided = []
        for row in range(window.row_count):
            if (row + 1) % ROWS_PER_INTERRUPT_CHECK == 0:
                PyErr_CheckSignals()
            shown = window.show(row, 1)
            node = walk(self.linked, self.linked.nodes, window.columns.items, shown)
            view[row] = self.linked.numbers[node - self.linked.nodes]
            if row_branch(self.linked, node, window.columns.items, shown) == BLEND:
                divided.append(row)
        return nodes, np.array(divided, np.intp) if divided else NO_ROWS

    def _answer_together(self, table, answers, Py_ssize_t threads):
        cdef Py_ssize_t row_count = table.row_count
        if self.packed is None:
            self.packed = PackedTree(self.linked)
        results = np.empty((row_count, *answers.shape[1:]), answers.dtype)
        divided = np.zeros(0 if self.shares == NULL else row_count, np.uint8)
        source, target = bytes_by_row(np.ascontiguousarray(answers)), bytes_by_row(results)
        team = Team(min(threads, row_count // ROWS_PER_THREAD))

        def answer_share(member):
            start, end = team.share(row_count, member)
            window = Window(table, self.linked.features, BLOCK_ROWS)
            answer_rows(self.packed, window, start, end, source, target, divided, Watch(team.check))

        team.run(answer_share, row_count)
        return results, divided.view(bool).nonzero()[0]

    @cython.boundscheck(True)
    def blend(self, table, const Py_ssize_t[:] rows, const double[:, :] outputs):
        """Return, for each of ``rows``, the mix of ``outputs[node]`` over where its parts end."""
        cdef Window window = Window(table, self.linked.features)
        cdef Stack parts = Stack(sizeof(Piece)), endings = Stack(sizeof(Ending))
        cdef Watch watch = Watch(Team(1).check)
        cdef Py_ssize_t index, output
        cdef const Ending* ending
        mixes = np.zeros((len(rows), outputs.shape[1]))
        cdef double[:, ::1] view = mixes
        with nogil:
            for index in range(len(rows)):
                watch.tick(follow_parts(self, window, rows[index], parts, endings))
                while endings.count:
                    ending = <Ending*>endings.pop()
                    for output in range(outputs.shape[1]):
                        view[index, output] += ending.share * outputs[ending.node, output]
        return mixes

    def spread(self, table):
        """Return (row, node, share) for every node at which a part of a row ends, by row."""
        cdef Window window = Window(table, self.linked.features)
        cdef Stack parts = Stack(sizeof(Piece)), endings = Stack(sizeof(Ending))
        cdef Watch watch = Watch(Team(1).check)
        cdef Py_ssize_t row
        with nogil:
            for row in range(window.row_count):
                watch.tick(follow_parts(self, window, row, parts, endings))
        fields = np.dtype([("row", np.intp), ("node", np.intp), ("share", float)], align=True)
        found = np.frombuffer(endings.items[:endings.count * sizeof(Ending)], fields)
        return found["row"].copy(), found["node"].copy(), found["share"].copy()

    def step(self, table, Py_ssize_t row, Py_ssize_t node):
        """Return a row's branch at an inner node (or STOP or BLEND), and the test that decided."""
        cdef Window window = Window(table, self.linked.features)
        cdef int32_t decider
        if not (0 <= row < window.row_count and 0 <= node < self.linked.count):
            raise IndexError("There is no such row or node.")
        cdef const Node* inner = &self.linked.nodes[self.linked.places[node]]
        row = window.show(row, 1)
        branch = route(inner, window.columns.items, row, self.linked.unseen_stops, &decider)
        return branch, decider


cdef bint has_sparse_levels(table) except -1:
    return isinstance(table.columns, SparseRows) and table.columns.bases is not None


cdef inline const Node* walk(
    LinkedTree linked, const Node* node, const Column* columns, Py_ssize_t row
) noexcept nogil:
    """Return the deepest node under this one that the whole row reaches."""
    cdef int32_t branch = row_branch(linked, node, columns, row)
    while branch >= 0:
        node = &node.children[branch]
        branch = row_branch(linked, node, columns, row)
    return node


cdef bytes_by_row(array):
    return array.reshape(len(array), -1).view(np.uint8)


cdef int answer_rows(
    PackedTree tree,
    Window window,
    Py_ssize_t start,
    Py_ssize_t end,
    const unsigned char[:, ::1] answers,
    unsigned char[:, ::1] results,
    unsigned char[::1] divided,
    Watch watch,
) except -1:
    cdef Lockstep lockstep = Lockstep(tree, window)
    cdef Py_ssize_t count
    cdef size_t size = answers.shape[1]
    with nogil:
        while start < end:
            count = min(end - start, window.height)
            lockstep.descend(
                window.show(start, count), count, &divided[start] if len(divided) else NULL
            )
            # A copy of a size that the compiler knows is one instruction.
            if size == 8:
                copy_answers(lockstep, &answers[0, 0], &results[start, 0], 8)
            elif size == 1:
                copy_answers(lockstep, &answers[0, 0], &results[start, 0], 1)
            else:
                copy_answers(lockstep, &answers[0, 0], &results[start, 0], size)
            start += count
            watch.tick(16 * count)
    return 0


cdef inline void copy_answers(
    Lockstep lockstep, const unsigned char* answers, unsigned char* results, size_t size
) noexcept nogil:
    cdef const uint32_t* numbers = lockstep.tree.numbers
    cdef Py_ssize_t row
    for row in range(lockstep.block.count):
        memcpy(results + row * size, answers + numbers[lockstep.ends[row]] * size, size)


cdef Py_ssize_t follow_parts(
    Router router, Window window, Py_ssize_t row, Stack parts, Stack endings
) except -1 nogil:
    """Append where the parts of a row end, in node order, and return about the nodes visited."""
    cdef const Node* nodes = router.linked.nodes
    cdef const Node* child
    cdef Py_ssize_t branch, visited = 0
    cdef Piece part
    if not 0 <= row < window.row_count:
        refuse_row()
    cdef const Column* columns = window.columns.items
    cdef Py_ssize_t shown = window.show(row, 1)
    (<Piece*>parts.push())[0] = Piece(nodes, 1)
    while parts.count:
        part = (<Piece*>parts.pop())[0]
        part.node = walk(router.linked, part.node, columns, shown)
        visited += 8
        if row_branch(router.linked, part.node, columns, shown) == STOP:
            (<Ending*>endings.push())[0] = Ending(
                row, router.linked.numbers[part.node - nodes], part.share
            )
            continue
        for branch in reversed(range(part.node.child_count)):
            child = &part.node.children[branch]
            (<Piece*>parts.push())[0] = Piece(child, part.share * router.shares[child - nodes])
    return visited


cdef int refuse_row() except -1 with gil:
    raise IndexError("There is no such row.")
