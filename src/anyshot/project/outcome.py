"""What an edit tells its caller."""

from dataclasses import dataclass, field

from anyshot.messages import counted
from anyshot.project.fitting.snapshot import Snapshot
from anyshot.project.storage.store import Effect


@dataclass(frozen=True)
class Outcome:
    """What came of an edit, an undo or a redo. It is on disk by the time this is returned."""

    summary: str
    saved: bool
    """False if everything already was as asked, so that the history has no new step."""
    effect: Effect | None
    """None only in an answer to the page, which does not wait for every prediction."""
    revision: int
    step: int | None
    """The id of the history's step that was made, undone or redone."""
    waiting: int = field(default=0, kw_only=True)
    """How many samples wait to be encoded, which `effect` leaves out."""

    def __repr__(self) -> str:
        if not self.saved:
            return "There was nothing to change."
        if self.effect is None:
            return f"{self.summary}."
        changed, among = counted(self.effect.changed, "prediction"), " among the encoded samples"
        return f"{self.summary}; {changed} changed{among * bool(self.waiting)}."


def outcome_at(
    after: Snapshot, summary: str, effect: Effect | None, step: int | None, saved: bool = True
) -> Outcome:
    revision, waiting = after.decisions.revision, after.dataset.waiting
    return Outcome(summary, saved, effect, revision, step, waiting=waiting)


def restored(what: str, before: Snapshot, after: Snapshot) -> Outcome:
    """Of putting back a file that the project had lost, which is no step of the history."""
    return outcome_at(after, f"Restored {what}", after.effect(before), None)
