"""Adding an encoder to a project."""

from dataclasses import replace

from anyshot.encoders import EncoderSpec
from anyshot.project.edits.draft import Draft
from anyshot.project.storage.decisions import DecisionKind


def put_encoder(draft: Draft, spec: EncoderSpec) -> bool:
    """Add it, or else put it in the place of the same encoder; True if it replaced one.

    The same encoder may have had another question or version. Its learners keep their weights.
    """
    for place, stored in draft.decisions[DecisionKind.ENCODER].items():
        old = EncoderSpec.from_json(stored)
        renewed = replace(old, version=spec.version, options=spec.options)
        if old.name == spec.name and (renewed.key == spec.key or (old.reads and spec.reads)):
            draft.put(DecisionKind.ENCODER, place, spec.to_json())
            return True
    draft.append(DecisionKind.ENCODER, spec.to_json())
    return False
