"""From what a user calls an encoder to one that is known to run."""

import re
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from anyshot.encoders.builtin import descriptors, tfidf
from anyshot.encoders.cache import cache_folder
from anyshot.encoders.extras import require
from anyshot.encoders.jobs import EncodingJob
from anyshot.encoders.kinds import KINDS
from anyshot.encoders.pretrained import model_files
from anyshot.encoders.pretrained.languages import languages
from anyshot.encoders.pretrained.sentence_settings import SentenceSettings
from anyshot.encoders.question import Classes, options_for
from anyshot.encoders.spec import EncoderFunction, EncoderSpec, Precision
from anyshot.errors import AnyshotError
from anyshot.messages import listed
from anyshot.progress import Progress, silent
from anyshot.sources.samples import SampleKind, Source

Encoder = str | Path | EncoderFunction

_DINO = "facebook/dinov2-small"
_SIGLIP = "google/siglip-base-patch16-224"
_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_MPNET = "sentence-transformers/all-mpnet-base-v2"
_MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MULTILINGUAL_MPNET = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
_READER = "google/flan-t5-base"
_DRAFT = ":draft"
_DEFAULTS = {
    "images": (_DINO, _SIGLIP),
    "texts": (_MINILM + _DRAFT, _MPNET, _MULTILINGUAL_MPNET, _READER, "tfidf"),
    "vectors": (),
}
_ENGLISH_ONLY = {_MINILM + _DRAFT, _MPNET, _READER}
_BASE_TEXT_MODEL = ("", "block6", "block9"), None
_BASE_IMAGE_LAYERS = ("", "block3", "block6", "block9")
_TRIED: dict[tuple[SampleKind, str], tuple[tuple[str, ...], int | None]] = {
    ("images", _DINO): ((*_BASE_IMAGE_LAYERS, "unusual6", "unusual9"), 256),
    ("images", _SIGLIP): (_BASE_IMAGE_LAYERS, 256),
    ("texts", _MINILM): (("", "block3", "block4"), None),
    ("texts", _MPNET): _BASE_TEXT_MODEL,
    ("texts", _MULTILINGUAL_MINILM): _BASE_TEXT_MODEL,
    ("texts", _MULTILINGUAL_MPNET): _BASE_TEXT_MODEL,
    ("texts", _READER): (("", "decoder10", "encoder"), None),
}
"""What a trial run of each default shows, so that a project is made before their weights come."""
_MODEL_FREE = {"images": tuple(descriptors.DESCRIPTORS), "texts": ("tfidf",)}
_PRECISIONS: tuple[Precision, ...] = ("exact", "auto", "fast")


def default_encoders(source: Source) -> tuple[tuple[str, ...], list[str]]:
    """The defaults that can read the source, and a note if they were chosen by its language."""
    names = _DEFAULTS[source.kind]
    if not _ENGLISH_ONLY.intersection(names):
        return names, []
    require("models", "The default for texts", _instead(source.kind), also=["py3langid"])
    found = languages(source.samples["text"].fill_null(""))
    if set(found) <= {"en"}:
        return names, []
    kept = (_MULTILINGUAL_MINILM, *(name for name in names if name not in _ENGLISH_ONLY))
    short_names = ", ".join(name.rpartition("/")[2] for name in kept)
    return kept, [f"The texts are in {listed(found)}, so the encoders are {short_names}."]


def usual_encoders(source: Source) -> tuple[str, ...]:
    """The defaults that give learners, and then those that need no model."""
    names = _DEFAULTS[source.kind]
    with suppress(AnyshotError):
        names = default_encoders(source)[0]
    usual = dict.fromkeys((*names, *_MODEL_FREE.get(source.kind, ())))
    return tuple(name for name in usual if not name.endswith(_DRAFT))


def pin(
    encoder: Encoder,
    kind: SampleKind,
    device: str = "auto",
    progress: Progress = silent,
    classes: Classes | None = None,
) -> EncoderSpec:
    """Fix the revision of `NAME[@REVISION][:PRECISION][:draft]`, of a folder, or of a function.

    A model that is no default is downloaded and tried on one sample, the first time that it is
    pinned. A reader's question is fixed too, from `classes`.
    """
    if kind == "vectors":
        raise AnyshotError("This source already holds features, so it takes no encoder.")
    if callable(encoder):
        name = re.sub(r"[^\w-]", "", getattr(encoder, "__name__", type(encoder).__name__))
        # Nothing shows whether two functions agree, so only its owner can say that they do.
        revision = f"{name} {getattr(encoder, 'revision', None) or uuid.uuid4().hex}"
        return EncoderSpec(name, kind, "function", revision, name, (), function=encoder)
    name = {"color": "colour", "tf-idf": "tfidf"}.get(str(encoder).lower(), str(encoder).lower())
    if name in _MODEL_FREE[kind]:
        if kind == "texts":
            return EncoderSpec(name, kind, "builtin", name, name, tfidf.LAYERS, version=2)
        return EncoderSpec(name, kind, "builtin", name, name, side=descriptors.SIDE)
    instead = _instead(kind)
    if any(name in names for names in _MODEL_FREE.values()):
        raise AnyshotError(f"{name} cannot encode {kind}. {instead}")
    require("models", f"The encoder {encoder}", instead)
    progress(f"Finding {encoder}", 0, 1)
    spec = _locate(str(encoder).removesuffix(_DRAFT), kind)
    progress(f"Finding {encoder}", 1, 1)
    spec = replace(_tried_out(spec, device, progress), draft=str(encoder).endswith(_DRAFT))
    return replace(spec, options=options_for(classes or {})) if spec.reads else spec


def is_outdated(spec: EncoderSpec, classes: Classes) -> bool:
    """Whether one of the default encoders would give other features if it were added again."""
    if spec.reads:
        return spec.options != options_for(classes)
    return spec.version < 2 and spec.name in ("tfidf", _DINO)


def _instead(kind: SampleKind) -> str:
    return f"These need no model: {', '.join(_MODEL_FREE[kind])}."


def _locate(encoder: str, kind: SampleKind) -> EncoderSpec:
    precision = next((p for p in _PRECISIONS if encoder.endswith(f":{p}")), None)
    name = encoder.removesuffix(f":{precision}")
    folder = Path(name).expanduser().resolve()
    if name and folder.is_dir():
        model_files.check_settings(folder, name, kind)
        revision = model_files.folder_revision(folder, _version(folder, name, kind))
        spec = EncoderSpec(str(folder), kind, "folder", revision, folder.name.replace("@", "-"))
    else:
        name, _, branch = name.partition("@")
        if "/" not in name and kind == "images":
            name = model_files.timm_hub_name(name)
        folder = model_files.hub_settings(name, branch or None)
        model_files.check_settings(folder, name, kind)
        short_name = re.sub(r"-patch\d+.*", "", name.rpartition("/")[2])
        spec = EncoderSpec(name, kind, "hub", folder.name, short_name)
    config = model_files.read_settings(folder, "config.json")
    joins_words = {"text_config", "vision_config"} <= config.keys()
    is_sentence_encoder = kind == "texts" and (folder / "modules.json").exists()
    # Only its name shows that a T5 was taught to answer questions.
    reads = (
        config.get("architectures") == ["T5ForConditionalGeneration"]
        and "flan" in spec.short_name.lower()
        and not is_sentence_encoder
    )
    measured = (*_DEFAULTS[kind], _MINILM, _MULTILINGUAL_MINILM)
    return replace(
        spec,
        # The shortcuts are taken unasked only where their accuracy has been measured.
        precision=precision or ("fast" if spec.name in measured else "auto"),
        embeds_words=joins_words or is_sentence_encoder or reads,
        version=_version(folder, name, kind),
        options=() if reads else None,
    )


def _version(folder: Path, name: str, kind: SampleKind) -> int:
    """2 only where that changes the features, so that other models keep what they have cached."""
    if kind == "images":
        is_dino = model_files.read_settings(folder, "config.json").get("model_type") == "dinov2"
        return 2 if is_dino else 1
    try:
        first, second = (SentenceSettings.read(folder, name, version) for version in (1, 2))
    except (KeyError, TypeError, AttributeError) as error:
        raise AnyshotError(f"The sentence-transformers settings of {name} are damaged.") from error
    return 1 if first == second else 2


def _tried_out(spec: EncoderSpec, device: str, progress: Progress) -> EncoderSpec:
    """With the layers and image size that a trial run shows. The cache remembers them."""
    if tried := _TRIED.get((spec.kind, spec.name)):
        return replace(spec, layers=tried[0], side=tried[1])
    note = cache_folder() / f"{spec.key}.json"
    with suppress(OSError, ValueError, TypeError, KeyError):
        known = EncoderSpec.from_json(note.read_text(encoding="utf-8"))
        return replace(spec, layers=known.layers, side=known.side)
    runner = EncodingJob(spec, {}, device).runner(progress)
    try:
        layers = runner.run(runner.prepare([KINDS[spec.kind].example()]))
    except AnyshotError:
        raise
    except (ValueError, TypeError, AttributeError, RuntimeError, IndexError) as error:
        raise model_files.unusable_error(spec, error) from error
    spec = replace(spec, layers=tuple(layers), side=runner.side)
    with suppress(OSError):
        note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        note.write_text(spec.to_json(), encoding="utf-8")
    return spec
