"""The answers that are not JSON: arrays and downloads."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from fastapi import Response
from fastapi.responses import FileResponse
from numpy.typing import NDArray
from starlette.background import BackgroundTask

from anyshot.progress import Progress


class ArraysResponse(Response):
    """Raw bytes, which the page reads as typed arrays without parsing."""

    media_type = "application/octet-stream"


def packed(*arrays: NDArray[Any], **headers: object) -> ArraysResponse:
    """The arrays one after another; each keyword becomes a header `X-Anyshot-NAME`."""
    named = {f"X-Anyshot-{name}": str(value) for name, value in headers.items()}
    return ArraysResponse(b"".join(array.tobytes() for array in arrays), headers=named)


def zipped(write: Callable[[Path], object], name: str, progress: Progress) -> Response:
    """The folder that `write` makes, as a zip that is kept on disk until it has been sent."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        write(scratch / name)
        paths, archive = sorted(scratch.rglob("*")), scratch / f"{name}.zip"
        with ZipFile(archive, "w") as members:
            for done, path in enumerate(paths):
                progress("Zipping", done, len(paths))
                # A model's weights hardly shrink, and would take minutes to try.
                method = ZIP_STORED if path.name.endswith(".onnx.data") else ZIP_DEFLATED
                members.write(path, path.relative_to(scratch), method)
        remove = BackgroundTask(stack.pop_all().close)
        return FileResponse(archive, filename=f"{name}.zip", background=remove)


def download(content: bytes, name: str) -> Response:
    """`name` is never a user's text, so it needs no quoting."""
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(content, media_type="application/octet-stream", headers=headers)
