"""Files that the page sends as a request's whole body, under `guard.UPLOADS`."""

import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Query, Request

from anyshot.exchange.file_names import portable


async def _upload(
    request: Request, name: Annotated[str, Query(min_length=1, max_length=255)]
) -> AsyncIterator[Path]:
    """The body as a temporary file, named after `name` as far as that is safe on any system."""
    safe = ".".join(map(portable, name.rsplit(".", 1)))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, safe)
        with path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        yield path


UploadDep = Annotated[Path, Depends(_upload)]
