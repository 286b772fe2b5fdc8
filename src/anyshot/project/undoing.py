"""Which edit an undo or a redo means, when several people share one history.

Each person, and each tab, takes back their own last edit. Later edits that do not rely on it
stay. If one does, nothing happens until they have agreed to take back the edit in the way.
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
        none = "This tab has no edit" if author.tab else "You have no edit of your own"
        told = f"{none} to {verb}. The next is {_told(nearest, author)}."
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
    own = transaction.changes(edit.id) if crossed else []
    for other in crossed:
        theirs = transaction.changes(other.id)
        if not (_independent(theirs, own) if edit.undone else _independent(own, theirs)):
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


def _independent(earlier: list[Change], later: list[Change]) -> bool:
    """Whether either of two edits makes sense without the other.

    One of them must be of single samples or learners, and the other must leave those alone.
    """
    if not any(all(map(_is_self_contained, changes)) for changes in (earlier, later)):
        return False
    if _subjects(earlier) & _subjects(later):
        return False
    if any(c.kind == DecisionKind.SETTING and c.key == "multilabel" for c in [*earlier, *later]):
        return False
    if any(c.kind == DecisionKind.BATCH for c in earlier):
        return False
    if any(c.kind == DecisionKind.CLASS and c.after is None for c in later):
        return False
    classes = [c for c in earlier if c.kind == DecisionKind.CLASS]
    added = {c.key for c in classes if c.before is None}
    return not (classes and any(_may_rely_on_classes(change, added) for change in later))


def _is_self_contained(change: Change) -> bool:
    # An audit's answer is, but its beginning and its end are not.
    is_answer = change.kind in _AUDITED and None not in (change.before, change.after)
    return change.kind in _SELF_CONTAINED or is_answer


def _subjects(changes: list[Change]) -> set[str]:
    kinds = _SELF_CONTAINED | _AUDITED
    return {change.key for change in changes if change.kind in kinds}


def _may_rely_on_classes(change: Change, added: set[str]) -> bool:
    """Whether it gives a class with one of the `added` ids, or may list or name any class."""
    if change.kind == DecisionKind.LABEL:
        return change.after in added
    if change.kind == DecisionKind.AUTHOR:
        # One author is stored as a name, and several with what each of them said.
        return (change.after or "").startswith("{")
    return change.kind in {DecisionKind.ANSWER, DecisionKind.CONFLICT, *_AUDITED}


def _asking(question: str, step: int) -> OthersEditError:
    error = OthersEditError(f"{question} To do that, give {option('confirm', step)}.")
    error.question, error.step = question, step
    return error


def _told(edit: Edit, author: Author) -> str:
    if edit.author is None:
        whose = "an edit with no author"
    elif person_key(edit.author) == person_key(author.name):
        whose = "an edit made outside this tab" if author.tab else "your edit"
    else:
        whose = f"an edit by {edit.author}"
    return f"{whose}, {quoted(edit.summary)}"
