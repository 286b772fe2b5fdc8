"""Finding a model's files, on the hub or in a folder, and refusing those that would run code."""

import errno
import hashlib
import json
import math
import re
import threading
from collections.abc import Sequence
from contextvars import copy_context
from pathlib import Path
from typing import Any

from anyshot.cache.keys import digest
from anyshot.encoders.kinds import KINDS
from anyshot.encoders.spec import EncoderSpec
from anyshot.errors import AnyshotError, CancelledError
from anyshot.progress import Progress, silent
from anyshot.sources.samples import SampleKind

_SETTINGS = ("*.json", "*.txt", "*.model")
_WEIGHTS = ("model.safetensors", "model-*.safetensors")
_DENSE_LAYERS = ("*_Dense*/config.json", "*_Dense*/model.safetensors")
_OTHER_RUNTIMES = ("onnx/*", "openvino/*", "coreml/*")
_CLIP = "laion/CLIP-ViT-B-32-laion2B-s34B-b79K"
_WAIT_SECONDS = 0.2
_turns: dict[str, threading.Lock] = {}
_megabytes: dict[str, tuple[int, int]] = {}
"""By a model's name, how far its download has come and how large it is."""


def read_settings(folder: Path, name: str) -> Any:
    """A JSON file of the model's, or {} if it has no such file."""
    try:
        return json.loads((folder / name).read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise AnyshotError(f"Cannot read {folder / name}: {error}") from error


def folder_revision(folder: Path, version: int) -> str:
    """A digest of the files that decide the features."""
    sums = []
    for pattern in (*_SETTINGS, *_weights(version), "*_Pooling/config.json"):
        for path in sorted(folder.glob(pattern)):
            with path.open("rb") as file:
                sums.append((path.name, hashlib.file_digest(file, "sha256").hexdigest()))
    return digest(*sums)


def hub_settings(name: str, revision: str | None) -> Path:
    """A hub model without its weights, in a folder that is named after the commit."""
    return _download(name, revision, _SETTINGS, silent)


def settings_folder(spec: EncoderSpec) -> Path:
    """Where a pinned model's small files are. Its weights are not fetched."""
    return hub_settings(spec.name, spec.revision) if spec.backend == "hub" else Path(spec.name)


def timm_hub_name(name: str) -> str:
    """`resnet18` as `timm/resnet18.a1_in1k`. Any other name is returned as it is."""
    import timm

    settings = timm.get_pretrained_cfg(name) if name in timm.list_models() else None
    if name in timm.list_pretrained():
        settings = timm.get_pretrained_cfg(name)
    return settings.hf_hub_id if settings and settings.hf_hub_id else name


def check_settings(folder: Path, name: str, kind: SampleKind) -> None:
    """Refuse what the small files already show to be unusable, before any large download."""
    config = read_settings(folder, "config.json")
    if not config or not isinstance(config, dict):
        raise AnyshotError(f"{name} is not a transformers or timm model: it has no config.json.")
    # An attention implementation with a slash in its name is code that is fetched from the hub.
    if re.search(r'_implementation\w*": [^,]*/', json.dumps(config)):
        raise remote_code_error(name)
    if "quantization_config" in config:
        raise AnyshotError(f"{name} is quantised. Choose the model that it was made from.")
    is_timm = kind == "images" and "pretrained_cfg" in config
    if not is_timm and not _holds(folder, KINDS[kind].preprocessor_files):
        raise AnyshotError(f"{name} cannot encode {kind}: it has no {KINDS[kind].preprocessor}.")


def remote_code_error(name: str) -> AnyshotError:
    return AnyshotError(
        f"{name} needs its authors' own code, which Anyshot never runs.\n"
        "Choose another model, or load it yourself and pass a function as the encoder."
    )


def unusable_error(spec: EncoderSpec, cause: Exception) -> AnyshotError:
    """With the first sentence of the library's complaint, which can run to pages."""
    if "trust_remote_code" in str(cause):
        return remote_code_error(spec.name)
    reason = re.split(r"\. |\n", str(cause).strip())[0]
    return AnyshotError(f"Cannot use {spec.name} for {spec.kind}: {reason}")


def pinned_folder(spec: EncoderSpec, progress: Progress) -> Path:
    """The model's files at its pinned revision, downloaded if need be."""
    folder = settings_folder(spec)
    if spec.backend == "hub":
        download_weights(spec, progress)
    elif folder_revision(folder, spec.version) != spec.revision:
        raise AnyshotError(
            f"The model in {folder} has changed or gone since the project was created.\n"
            "Put it back, or create the project again."
        )
    check_settings(folder, spec.name, spec.kind)
    if not _holds(folder, _WEIGHTS):
        raise AnyshotError(
            f"{spec.name} has no model.safetensors. Pickled weights can run code, so Anyshot does "
            "not load them.\nConvert them to safetensors, or choose another model."
            + (f" A CLIP that has them: {_CLIP}." if "clip" in spec.name.lower() else "")
        )
    return folder


def has_weights(spec: EncoderSpec) -> bool:
    """Whether the encoder can run without a large download."""
    return spec.backend != "hub" or _holds(settings_folder(spec), _WEIGHTS)


def download_weights(spec: EncoderSpec, progress: Progress) -> None:
    """A thread that finds another at it waits, and goes on from where that one fails or stops."""
    # The hub's client has a lock too, but a wait for that could not be shown or cancelled.
    turn = _turns.setdefault(spec.name, threading.Lock())
    while not turn.acquire(timeout=_WAIT_SECONDS):
        progress(f"Waiting for {spec.short_name} (MB)", *_megabytes.get(spec.name, (0, 1)))
    try:
        _download(spec.name, spec.revision, _weights(spec.version), progress)
    finally:
        turn.release()


def _weights(version: int) -> tuple[str, ...]:
    return _WEIGHTS if version == 1 else (*_WEIGHTS, *_DENSE_LAYERS)


def _holds(folder: Path, patterns: Sequence[str]) -> bool:
    return any(any(folder.glob(pattern)) for pattern in patterns)


def _download(name: str, revision: str | None, patterns: Sequence[str], progress: Progress) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    context = copy_context()

    class Bar(tqdm):
        """Shows nothing, and passes on the count of bytes written."""

        def __init__(self, *args: Any, **options: Any) -> None:
            self.counts_bytes = options.get("name") == "huggingface_hub.snapshot_download"
            super().__init__(*args, **options | {"disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.counts_bytes and self.total:
                # On one of the library's threads, where `progress` needs the caller's context.
                _megabytes[name] = done, total = round(self.n / 1e6), math.ceil(self.total / 1e6)
                context.copy().run(progress, f"Downloading {name} (MB)", done, total)

    try:
        return Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=list(patterns),
                ignore_patterns=list(_OTHER_RUNTIMES),
                tqdm_class=Bar,
            )
        )
    except CancelledError:
        raise
    except Exception as error:  # The hub's client lets the errors of its transports through.
        asked = f"{name}@{revision}" if revision else name
        raise AnyshotError(_why_not_downloaded(asked, error)) from error


def _why_not_downloaded(name: str, error: BaseException) -> str:
    from huggingface_hub import constants, errors

    # With no copy in its cache, the client raises this in place of what went wrong.
    if isinstance(error, errors.LocalEntryNotFoundError):
        error = error.__cause__ or errors.OfflineModeIsEnabled("HF_HUB_OFFLINE is set")
    failed, code = f'Cannot download the encoder "{name}"', getattr(error, "errno", None)
    # The client's downloader is not written in Python, and passes on only the system's words.
    if code in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
        return (
            f"{failed}: the disk of {constants.HF_HUB_CACHE} is full.\n"
            "Make room there, or set HF_HOME to a folder on another disk."
        )
    if code in (errno.EACCES, errno.EROFS):
        return (
            f"{failed}: {constants.HF_HUB_CACHE} is not writable.\nSet HF_HOME to another folder."
        )
    if isinstance(error, errors.GatedRepoError):
        return (
            f"{failed}: it is gated.\nAccept its terms on its Hugging Face page, "
            "then run `hf auth login` or set HF_TOKEN."
        )
    if isinstance(error, errors.RevisionNotFoundError):
        return f"{failed}: the model has no such branch, tag or commit."
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return (
            f'Cannot find the encoder "{name}" as a folder or on the Hugging Face hub.\nCheck the '
            "name and, for a private model, HF_TOKEN. These need no model: pixels, hog, colour, "
            "tfidf."
        )
    if isinstance(error, errors.HfHubHTTPError):
        return f"{failed}: the hub answered with status {error.response.status_code}."
    reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return f"{failed}: {reason}.\nCheck the connection. After one download, a model works offline."
