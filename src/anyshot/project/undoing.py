"""Which edit an undo or a redo means, when several people share one history.

Each person, and each tab, takes back their own last edit. Later edits of other samples stay. When
that cannot be done, nothing happens until they have agreed to take back the edit in the way.
"""

from contextlib import suppress

from anyshot.errors import AnyshotError, OthersEditError
from anyshot.messages import option, quoted
from anyshot.project.storage.authors import Author, person_key
from anyshot.project.storage.decisions import LABEL_KINDS, DecisionKind
from anyshot.project.storage.store import FIRST_EDIT, Change, Edit, Transaction

_SELF_CONTAINED = LABEL_KINDS | {
    DecisionKind.JUNK,
    DecisionKind.SKIP,
    DecisionKind.AUTHOR,
    DecisionKind.CONFLICT,
    DecisionKind.IMPORTED,
    DecisionKind.WEIGHT,
    DecisionKind.OFF,
}
"""The kinds whose key is one sample or learner, and on which no other key depends."""
_AUDITED = {DecisionKind.QUESTION, DecisionKind.TEST}


def own_steps(transaction: Transaction, author: Author) -> tuple[Edit | None, Edit | None]:
    """The author's own edits that undo and redo would act on."""
    return transaction.neighbours(None if author.anonymous else author)


def choose(transaction: Transaction, author: Author, undo: bool, confirm: int | None) -> Edit:
    """The edit to undo or redo: the author's own, or the step that they `confirm`."""
    verb, side = ("undo", 0) if undo else ("redo", 1)
    nearest = transaction.neighbours()[side]
    if nearest is None:
        raise AnyshotError(f"There is nothing to {verb}.")
    wanted = own_steps(transaction, author)[side] if confirm is None else transaction.find(confirm)
    if wanted is None:
        told = f"You have no edit of your own to {verb}. The next is {_told(nearest, author)}."
        raise _asking(told, nearest.id)
    if wanted.undone == undo or wanted.id == FIRST_EDIT:
        raise AnyshotError(f"Step {wanted.id} is not there to {verb}.")
    edit = wanted
    while (obstacle := in_the_way(transaction, edit)) is not None:
        edit = obstacle
    if edit is not wanted:
        told = f"To {verb} {quoted(wanted.summary)}, first {verb} {_told(edit, author)}."
        raise _asking(told, edit.id)
    return edit


def in_the_way(transaction: Transaction, edit: Edit) -> Edit | None:
    """An edit that has to be undone, or redone, before this one can be."""
    crossed = transaction.crossed(edit)
    if not crossed:
        return None
    own = transaction.changes(edit.id)
    if not all(map(_is_self_contained, own)):
        return crossed[0]
    keys = {change.key for change in own}
    for other in crossed:
        if any(_matters(change, keys, other.undone) for change in transaction.changes(other.id)):
            return other
    return None


def reverse(transaction: Transaction, edit: Edit) -> None:
    """Put an edit back as it was when it was chosen, unless the history has moved on since."""
    with suppress(AnyshotError):
        now = transaction.find(edit.id)
        if now.undone != edit.undone and in_the_way(transaction, now) is None:
            transaction.replay(now, undone=edit.undone)


def summary(edit: Edit, author: Author) -> str:
    """What undoing or redoing a chosen edit did, with its author if that is someone else."""
    others = edit.author is not None and person_key(edit.author) != person_key(author.name)
    whose = f" an edit by {edit.author}" * others
    return f"{'Redid' if edit.undone else 'Undid'}{whose}: {edit.summary}"


def check_restore(transaction: Transaction, author: Author, step: int, confirm: int | None) -> None:
    """Going back past others' edits needs the last of them confirmed."""
    others = [] if author.anonymous else transaction.edits_of_others(author, step)
    if others and others[-1].id != confirm:
        more = f" and {len(others) - 1:,} more that are not yours" * (len(others) > 1)
        told = f"Going back to step {step} also takes back {_told(others[-1], author)}{more}."
        raise _asking(told, others[-1].id)


def _is_self_contained(change: Change) -> bool:
    # An audit's answer is, but its beginning and its end are not.
    return change.kind in _SELF_CONTAINED or (change.kind in _AUDITED and change.was and change.is_)


def _matters(change: Change, keys: set[str], undone: bool) -> bool:
    """Whether another edit's change is of the same samples, or takes away a class."""
    if change.kind == DecisionKind.CLASS:
        return not (change.was if undone else change.is_)
    if change.kind == DecisionKind.SETTING:
        return change.key == "multilabel"
    return change.kind in _SELF_CONTAINED | _AUDITED and change.key in keys


def _asking(question: str, step: int) -> OthersEditError:
    error = OthersEditError(f"{question} To do that, give {option('confirm', step)}.")
    error.question, error.step = question, step
    return error


def _told(edit: Edit, author: Author) -> str:
    if edit.author is None:
        whose = "an edit with no author"
    elif person_key(edit.author) == person_key(author.name):
        whose = "an edit from another tab" if author.tab else "your edit"
    else:
        whose = f"an edit by {edit.author}"
    return f"{whose}, {quoted(edit.summary)}"
