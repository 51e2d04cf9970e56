"""Pass the subtrees of one tree among builders, each of which has a thread of its own."""

from ctree._engine.builder cimport Builder
from ctree._engine.frontier cimport Offshoot, Task

cdef enum:
    MOST_WAITING_PER_SHARE = 64  # a tree that only peels small nodes off gets no more even


def grow_top(Builder lead not None, double most_share):
    """Split the largest nodes until none has more than a share of the waiting rows.

    Return those that then wait: none, if growth is best first and so cannot be handed over.
    """
    while not lead.frontier.is_best_first and lead.frontier.stack.count:
        lead.frontier.bring_largest_forward()
        sizes = lead.frontier.sizes()
        if (
            max(sizes) <= most_share * sum(sizes)
            or max(sizes) * lead.dataset.listed_count < lead.crew.parallel_cells
            or len(sizes) * most_share >= MOST_WAITING_PER_SHARE
        ):
            return lead.frontier.hand_over(lead, None)
        with nogil:
            lead.split_next()
    lead.grow()
    return []


def new_helper(Builder lead not None, Py_ssize_t most_rows):
    """Return a builder, for one thread, of subtrees of the tree that the lead planted."""
    cdef Builder helper = Builder(lead.dataset, lead.recipe, lead.crew.team, most_rows, 1)
    helper.splitter.rules, helper.limits = lead.splitter.rules, lead.limits
    helper.has_guests, helper.crew.parallel_cells = lead.has_guests, lead.crew.parallel_cells
    helper.owners.append(lead)
    return helper


def take_over(Builder helper not None, Offshoot subtree not None, Py_ssize_t most_rows):
    """Grow a subtree. If it has more rows, only split its root, and return what then waits."""
    cdef Task task = subtree.task
    task.storage = NULL
    helper.frontier.push(&task)
    if task.sample.count <= most_rows:
        helper.grow()
    else:
        with nogil:
            helper.split_next()
    lender = subtree.lender if subtree.task.storage == NULL else subtree
    return helper.frontier.hand_over(helper, lender)
