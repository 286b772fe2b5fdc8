"""A classifier in each released format gives its answers. `formats/N` is never regenerated."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import anyshot
from anyshot.classifier import folder, schema
from anyshot.sources import limits

FORMATS = Path(__file__).parent / "formats"
CASES = sorted(path.relative_to(FORMATS).as_posix() for path in FORMATS.glob("*/*"))
PAGE = (Path(__file__).parents[2] / "docs/reference/classifier.md").read_text(encoding="utf-8")


def assert_answers(classifier, case):
    expected = pl.read_csv(FORMATS / case / "answers.csv", schema_overrides={"id": pl.String})
    (new,) = (FORMATS / case).glob("new*")
    answers = anyshot.load_classifier(classifier).predict(new, probabilities=True)
    assert_frame_equal(answers[expected.columns], expected, rel_tol=0, abs_tol=2e-4)


def resaved(case, place):
    folder.save(anyshot.load_classifier(FORMATS / case / "classifier"), place)
    return place


@pytest.mark.parametrize("case", CASES)
def test_a_released_classifier_gives_its_answers_and_so_does_its_copy_in_todays_format(
    case, tmp_path
):
    assert_answers(FORMATS / case / "classifier", case)
    assert_answers(resaved(case, tmp_path / "c"), case)
    manifest = json.loads((tmp_path / "c" / "classifier.json").read_bytes())
    assert manifest["format"] == schema.FORMAT
    entries = [manifest, manifest["columns"], *manifest["classes"], *manifest["encoders"]]
    assert {key for entry in entries for key in entry if f"`{key}`" not in PAGE} == set()


def test_no_tuned_constant_of_the_methods_reaches_a_stored_classifier(tmp_path):
    """In a process where each such constant has another value from the start."""
    code = """
import ast, importlib.machinery, sys

class Retuned(importlib.machinery.SourceFileLoader):
    def get_code(self, name):
        tree = ast.parse(self.get_source(name))
        for statement in tree.body:
            if isinstance(statement, ast.Assign):
                for node in ast.walk(statement.value):
                    if isinstance(node, ast.Constant) and isinstance(node.value, float):
                        node.value *= 0.7
        return compile(tree, self.path, "exec")

class Finder(importlib.machinery.PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name.startswith(("anyshot.methods", "anyshot.numerics")):
            spec = super().find_spec(name, path)
            spec.loader = Retuned(name, spec.origin)
            return spec

sys.meta_path.insert(0, Finder)
import runpy
from anyshot.methods.fewshot.paper.learners import TEMPERATURE
assert TEMPERATURE < 0.08
tests = runpy.run_path(sys.argv[1])
for case in tests["CASES"]:
    if "tfidf" not in case:
        tests["assert_answers"](tests["FORMATS"] / case / "classifier", case)
"""
    subprocess.run([sys.executable, "-c", code, __file__], check=True)


def test_the_manual_lists_the_schema():
    tables = [schema.AUTO, schema.PAPER, schema.NAMES, schema.ATTRIBUTES, schema.TFIDF]
    tables += [schema.PATCH_BANK, schema.MULTILABEL_AUTO, schema.MULTILABEL_PAPER]
    tables += [schema.FAMILIARITY, schema.MULTILABEL_TEST_SET, schema.STUDENT]
    listed = re.findall(r"^\| `(\S+)` \| `(\w[^`]*\])` \|", PAGE, re.MULTILINE)
    assert set(listed) == {row for table in tables for row in table.items()}


def test_a_classifier_runs_without_the_project_views_or_server():
    case = FORMATS / "1" / "auto-names-attributes"
    code = "import sys, anyshot; anyshot.load_classifier(sys.argv[1]).predict(sys.argv[2]); "
    command = [sys.executable, "-c", code + "print(*sys.modules)", case / "classifier"]
    loaded = subprocess.check_output([*command, case / "new.npz"], text=True).split()
    assert "anyshot.classifier.classifier" in loaded
    unwanted = re.compile(r"anyshot\.(project|views|exchange|api|server|cli)|fastapi|torch")
    assert list(filter(unwanted.match, loaded)) == []


def change_manifest(place, change):
    manifest = json.loads((place / "classifier.json").read_bytes())
    change(manifest)
    (place / "classifier.json").write_text(json.dumps(manifest), encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format=99), "a newer Anyshot wrote it"),
        (lambda m: m.update(format="2"), 'no "format" number'),
        (lambda m: m.update(method="paper"), "predictor.npz .* unknown array"),
        (lambda m: m.pop("columns"), 'wrong at "columns": Field required'),
        (lambda m: m["classes"].pop(), "is for 3 classes, but there are 2"),
        (lambda m: m["classes"][0].update(name="post"), "two classes have the same name"),
        (lambda m: [c.update(candidate=False) for c in m["classes"]], "no class is a candidate"),
        (lambda m: m["inputs"].clear(), "the arrays need the inputs"),
        (lambda m: m["encoders"].clear(), "names an encoder that is not listed"),
        (lambda m: m["encoders"][0].update(backend="magic"), 'wrong at "backend"'),
        (lambda m: m["encoders"][0].pop("layers"), 'lacks "layers"'),
        (lambda m: m["priors"].update({"7": "names"}), "it has no scorer7.npz"),
    ],
)
def test_an_inconsistent_manifest_is_a_plain_error(change, message, tmp_path):
    change_manifest(resaved("1/auto-tfidf", tmp_path / "c"), change)
    with pytest.raises(anyshot.AnyshotError, match=f"Cannot load the classifier.*{message}"):
        anyshot.load_classifier(tmp_path / "c")


@pytest.mark.parametrize("key", ["classes", "seen", "candidates", "scorers", "inputs", "columns"])
@pytest.mark.parametrize("value", [None, [], {}, ["x"]])
def test_so_is_one_in_format_1(key, value, tmp_path):
    shutil.copytree(FORMATS / "1/auto-names/classifier", tmp_path / "c")
    change_manifest(tmp_path / "c", lambda manifest: manifest.update({key: value}))
    with pytest.raises(anyshot.AnyshotError, match="Cannot load the classifier"):
        anyshot.load_classifier(tmp_path / "c")


@pytest.mark.parametrize("case", ["auto-names-attributes", "paper-narrowed", "paper-tfidf"])
def test_no_spoiled_array_gives_a_traceback(case, tmp_path):
    """A type, a rank or a value that is wrong is refused on loading. A size may show only later."""
    place, (new,) = resaved(f"1/{case}", tmp_path / "c"), (FORMATS / "1" / case).glob("new*")
    for file in sorted(place.glob("*.npz")):
        arrays = dict(np.load(file))
        for key, array in arrays.items():
            value = np.full(array.shape, np.inf if array.dtype.kind == "f" else -1)
            for spoiled in (array.astype(str), array[None], value)[: 3 if array.size else 2]:
                np.savez(file, **arrays | {key: spoiled})
                with pytest.raises(anyshot.AnyshotError, match=f'{file.name} .*"{key}"'):
                    anyshot.load_classifier(place)
            if array.ndim and array.size:
                np.savez(file, **arrays | {key: array[..., :-1]})
                with pytest.raises(anyshot.AnyshotError):
                    anyshot.load_classifier(place).predict(new)
        np.savez(file, **arrays)


@pytest.mark.parametrize("name", ["classifier.json", "predictor.npz", "encoder0.npz"])
def test_a_file_that_was_cut_short_is_named(name, tmp_path):
    file = resaved("1/auto-tfidf", tmp_path / "c") / name
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(anyshot.AnyshotError, match=f"{name} is (damaged|not valid JSON)"):
        anyshot.load_classifier(tmp_path / "c")


def test_a_tfidf_without_its_terms_is_not_fitted_anew(tmp_path):
    np.savez(resaved("1/auto-tfidf", tmp_path / "c") / "encoder0.npz")
    with pytest.raises(anyshot.AnyshotError, match=r'encoder0\.npz lacks "_terms"'):
        anyshot.load_classifier(tmp_path / "c")


@pytest.mark.parametrize("zipped", [False, True])
def test_the_arrays_together_obey_the_expansion_limit(zipped, tmp_path, monkeypatch):
    place = resaved("1/auto-table", tmp_path / "c")
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 3_000_000)
    for name in ("scorer5", "scorer6"):
        np.savez_compressed(place / f"{name}.npz", zeros=np.zeros(2_000_000, np.uint8))
    if zipped:
        place = shutil.make_archive(place, "zip", place)
    with pytest.raises(anyshot.AnyshotError, match="would expand to"):
        anyshot.load_classifier(place)


def test_an_array_that_claims_a_huge_shape_is_refused(tmp_path):
    file = resaved("1/auto-table", tmp_path / "c") / "predictor.npz"
    with zipfile.ZipFile(file, "w") as archive, archive.open("known.npy", "w") as member:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
        np.lib.format.write_array_header_1_0(member, header)
    with pytest.raises(anyshot.AnyshotError, match=r"predictor\.npz is damaged"):
        anyshot.load_classifier(tmp_path / "c")
