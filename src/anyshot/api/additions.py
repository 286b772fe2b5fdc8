"""More learners for a running project. Their features exist before the edit that adds them."""

import tempfile
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from anyshot.errors import AnyshotError
from anyshot.messages import counted
from anyshot.project.edits.draft import MAX_NAME, Draft
from anyshot.project.edits.encoders import put_encoder
from anyshot.project.edits.options import Encoder
from anyshot.project.outcome import Outcome, restored
from anyshot.project.samples import feature_files
from anyshot.project.storage.decisions import DecisionKind
from anyshot.project.workspace import Workspace
from anyshot.sources import keep_source, read_source


def add_encoder(workspace: Workspace, encoder: Encoder) -> Outcome:
    loader, decisions = workspace.loader, workspace.decisions()
    spec = workspace.runtime.pin(encoder, loader.source.kind, decisions.descriptions)
    if any(
        (other.key, other.draft) == (spec.key, spec.draft) for other in loader.encoders(decisions)
    ):
        raise AnyshotError(f"The project already has the encoder {spec.name}.")
    learners = counted(len(loader.encode_wanted(spec, decisions).features), "learner")
    added = "a draft" if spec.draft else learners

    def change(draft: Draft) -> str:
        if put_encoder(draft, spec):
            return f"Encoded the samples again with {spec.short_name}"
        return f"Added {added} from {spec.short_name}"

    return workspace.edit(change)


def add_features(workspace: Workspace, features: Any, name: str | None) -> Outcome:
    if name is not None and not 0 < len(name.strip()) <= MAX_NAME:
        raise AnyshotError(f"A learner's name takes 1 to {MAX_NAME} characters.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        path = keep_source(features, Path(scratch))
        added = read_source(path, progress=workspace.runtime.progress)
        if name is None and isinstance(features, str | PathLike) and "features" in added.features:
            name = path.stem
        if name is not None and len(added.features) == 1:
            added = replace(added, features=dict.fromkeys([name.strip()], *added.features.values()))
        before = workspace.snapshot()
        kept = feature_files.keep(workspace.folder, added, workspace.loader.source)
    names = list(added.features)
    subject = f"the learner {names[0]}" if len(names) == 1 else counted(len(names), "learner")
    if kept in before.dataset.lost:
        return restored(subject, before, workspace.snapshot(wait=True))
    if kept in workspace.decisions()[DecisionKind.FEATURES].values():
        raise AnyshotError("The project already has these features.")

    def change(draft: Draft) -> str:
        draft.append(DecisionKind.FEATURES, kept)
        return f"Added {subject}"

    return workspace.edit(change)
