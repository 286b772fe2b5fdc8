import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def png():
    """The bytes of a small PNG whose pixels depend only on its name."""

    def make(name):
        rng = np.random.default_rng(zlib.crc32(name.encode(errors="replace")))
        stream = BytesIO()
        Image.fromarray(rng.integers(0, 256, (8, 12, 3), dtype=np.uint8)).save(stream, "PNG")
        return stream.getvalue()

    return make


@pytest.fixture
def tree(tmp_path, png):
    """A folder with a different image under each name. A name ending in / is an empty folder."""

    def make(*names):
        root = tmp_path / "photos"
        for name in names:
            path = root / name
            (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
            if not name.endswith("/"):
                path.write_bytes(png(name))
        return root

    return make


@pytest.fixture
def file(tmp_path):
    """A file with exactly this text or these bytes."""

    def make(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return make


def _padded(text):
    header, body = text.split("\n", 1)
    return " " + header.upper().replace("¦", " , ") + " \n" + body.replace("¦", ", ")


_WAYS = {
    "commas": lambda text: text.replace("¦", ","),
    "semicolons": lambda text: text.replace("¦", ";"),
    "tabs": lambda text: text.replace("¦", "\t"),
    "bars": lambda text: text.replace("¦", "|"),
    "byte order mark": lambda text: "\ufeff" + text.replace("¦", ","),
    "Windows line ends": lambda text: text.replace("¦", ",").replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("¦", ",").replace("\n", "\r"),
    "header case and padding": _padded,
    "empty rows": lambda text: "\n" + text.replace("¦", ",").replace("\n", "\n\n", 1) + ",,\n \n",
    "title": lambda text: "Survey, spring\n\n" + text.replace("¦", ","),
    "padded title": lambda text: "Survey;;\nExported;today;\n;;\n" + text.replace("¦", ";"),
    "separator line": lambda text: "sep=;\n" + text.replace("¦", ";"),
    "repeated header": lambda text: (text + text.split("\n")[0]).replace("¦", ","),
    "code fence": lambda text: "```csv\n" + text.replace("¦", ",") + "```\n",
}


@pytest.fixture(params=_WAYS)
def saved(request, file):
    """A table whose cells are split by ¦, saved in each of the ways that people do."""
    return lambda text: file(_WAYS[request.param](text))
