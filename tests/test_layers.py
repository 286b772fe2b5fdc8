import ast
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import anyshot

ROOT = Path(anyshot.__file__).parent
# Each imports only from those before it.
LAYERS = """errors messages progress numerics cache methods sources encoders classifier project
    views exchange api server cli __main__""".split()  # noqa: SIM905
# `Project.show` starts the server that serves it, and loads that only when called.
UPWARD = {(("api", "project"), "server")}
MOST_FILES = 15


def name_of(file):
    return file.relative_to(ROOT).with_suffix("").parts


MODULES = {name_of(file): file for file in ROOT.rglob("*.py")}


def imported(file):
    """The modules that a file imports, anywhere in it. A package counts as its `__init__`."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for package, *parts in (name.split(".") for name in names):
            if package == "anyshot":
                forms = (parts, [*parts, "__init__"], parts[:-1], [*parts[:-1], "__init__"])
                yield next(tuple(form) for form in forms if tuple(form) in MODULES)


IMPORTS = [
    (module, other)
    for module, file in MODULES.items()
    for other in imported(file)
    if module != ("__init__",) and (module, other[0]) not in UPWARD
]


def test_imports_run_one_way_through_the_layers():
    assert [
        f"{'.'.join(module)} imports {'.'.join(other)}"
        for module, other in IMPORTS
        if LAYERS.index(other[0]) > LAYERS.index(module[0])
    ] == []


def test_no_folder_has_an_import_circle_among_its_files_and_subfolders():
    needs = defaultdict(set)
    for module, other in IMPORTS:
        depth = next(n for n in range(1, len(module) + 1) if module[:n] != other[:n])
        needs[module[:depth]].add(other[:depth])
    assert len(list(TopologicalSorter(needs).static_order())) > len(LAYERS)


def test_no_folder_is_crowded():
    folders = {file.parent for file in MODULES.values()}
    assert [f for f in folders if len(list(f.glob("[!_]*.py"))) > MOST_FILES] == []


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("anyshot.cli", {"numpy", "polars", "fastapi"}),
        ("anyshot.api", {"torch", "sklearn", "scipy", "fastapi"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not heavy & set(loaded)


def test_the_python_reference_shows_public_names_and_all_of_them_load():
    page = (Path(__file__).parents[1] / "docs/reference/python.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^::: anyshot\.(.+)$", page, re.MULTILINE)) <= set(anyshot.__all__)
    assert [getattr(anyshot, name).__name__ for name in anyshot.__all__] == anyshot.__all__
