"""Set up this checkout in `.venv`, then run the demo, the tests, the linters or any command.

python3 dev.py demo [OPTIONS]    the core alone
python3 dev.py test [OPTIONS]    the page's unit tests and pytest; with options, pytest alone
python3 dev.py lowest            the core's quick tests, at the lowest versions that it declares
python3 dev.py integration       exports through the real FiftyOne and Label Studio
python3 dev.py lint              the linters, the type checkers and the manual's build
python3 dev.py bench NAMES       the benchmarks, with their peers
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUICK_TESTS = (
    *("sources", "cli/test_commands.py", "cli/test_help.py", "classifier/test_formats.py"),
    *("project/test_formats.py", "project/test_exports.py", "project/test_report.py"),
    *("server/test_guard.py", "server/test_labels.py", "methods/fewshot/test_estimator.py"),
    "methods/layout",
)
NEED_MORE = ("tensors", "heic", "hugging_face_dataset", "torchvision", "heavy_library")
"""Tests of other libraries, or of how quickly the latest Typer starts."""


def run(program: str, *arguments: str, cwd: Path = ROOT) -> None:
    path = os.pathsep.join([str(PROGRAMS), os.environ["PATH"]])
    command = [shutil.which(program, path=path) or program, *arguments]
    if status := subprocess.call(command, cwd=cwd, env=os.environ | {"PATH": path}):
        sys.exit(status)


def install(extras: str = "", *groups: str) -> None:
    """Skipped while neither the requirements nor the page, which installing builds, has changed."""
    inputs = [
        ROOT / "pyproject.toml",
        ROOT / "web" / "package-lock.json",
        *sorted(ROOT.glob("web/src/**/*.*")),
    ]
    state = hashlib.sha256(b"".join(file.read_bytes() for file in inputs))
    state.update(repr((extras, groups)).encode())
    stamp = VENV / f"installed-{state.hexdigest()[:16]}"
    if stamp.exists():
        return
    if not PROGRAMS.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    # Dependency groups need pip 25.1.
    run("python", "-m", "pip", "install", "--quiet", "pip>=25.1")
    print("Installing Anyshot into .venv ...", flush=True)
    options = [f"--group={group}" for group in groups]
    run("python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}", *options)
    for earlier in VENV.glob("installed-*"):
        earlier.unlink()
    stamp.touch()


def test_lowest() -> None:
    """The core's quick tests, in a second environment with the lowest declared versions."""
    folder = VENV / "lowest"
    pins, python = str(folder / "pins.txt"), str(folder / PROGRAMS.name / "python")
    run("uv", "venv", "--quiet", "--clear", "--python", sys.executable, str(folder))
    resolve = (
        "pip",
        "compile",
        "--quiet",
        "--resolution=lowest-direct",
        "--extra=heic",
        "pyproject.toml",
    )
    run("uv", *resolve, "--python", python, "--output-file", pins)
    tools = ("httpx", "hypothesis", "pandas", "pytest", "pytest-xdist")
    run("uv", "pip", "install", "--quiet", "--python", python, "--requirements", pins, *tools)
    run("uv", "pip", "install", "--quiet", "--python", python, "--no-deps", "--editable", ".")
    os.environ["OMP_NUM_THREADS"] = "1"
    tests = (f"tests/{name}" for name in QUICK_TESTS)
    chosen = f"not ({' or '.join(NEED_MORE)})"
    run(python, "-m", "pytest", "--numprocesses=2", "--dist=loadfile", "-k", chosen, *tests)


def test_integration() -> None:
    for tool in ("fiftyone", "label-studio"):
        run(
            "uv",
            "venv",
            "--quiet",
            "--allow-existing",
            "--python",
            sys.executable,
            str(VENV / tool),
        )
        run("uv", "pip", "install", "--quiet", "--upgrade", "--python", str(VENV / tool), tool)
    os.environ["ANYSHOT_TOOLS"] = str(VENV)
    run("pytest", *map(str, sorted(ROOT.glob("tests/integration/test_*.py"))))


def main(task: str = "", *arguments: str) -> None:
    if task == "demo":
        install()
        run("anyshot", "demo", *arguments)
    elif task == "test":
        install("[models,dask]", "test", "lint")
        if not any(map(shutil.which, BROWSERS)):
            run("playwright", "install", "chromium")
        # Two workers whose arithmetic each takes every core only get in each other's way.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        if not arguments:
            run("npm", "test", cwd=ROOT / "web")
        run("pytest", *(arguments or ["--numprocesses=2", "--dist=loadfile"]))
    elif task == "lowest":
        install("[models,dask]", "test", "lint")
        test_lowest()
    elif task == "integration":
        install("[models,dask]", "test", "lint")
        test_integration()
    elif task == "lint":
        install("[models,dask]", "test", "lint")
        run("ruff", "check")
        run("ruff", "format", "--check")
        run("mypy")
        run("npm", "run", "lint", cwd=ROOT / "web")
        run("npm", "run", "check", cwd=ROOT / "web")
        run("mkdocs", "build", "--strict", "--quiet")
    elif task == "bench":
        install("[models,dask]", "test", "benchmarks")
        run("python", "-m", "benchmarks", *arguments)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Anyshot needs Python 3.11 or newer.")
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
