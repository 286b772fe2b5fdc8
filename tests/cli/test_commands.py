import io
import json
import signal
import subprocess
import sys
import warnings

import polars as pl
import pytest

from anyshot.cli import main
from anyshot.encoders.runtime import Runtime
from anyshot.project import creation
from anyshot.project.edits.options import Options
from anyshot.sources import SourceOptions
from tests.generated import blobs, image, photos, tickets
from tests.serving import ANYSHOT, serving


@pytest.fixture
def anyshot(tmp_path, monkeypatch, capfd):
    """Runs a command in this process, in an empty folder; gives its output and its notes."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["anyshot", *line.split()])
        with warnings.catch_warnings(), pytest.raises(SystemExit) as stop:
            main()
        out, err = capfd.readouterr()
        assert stop.value.code == status, err
        return out, err

    return run


def table(text):
    return pl.read_csv(io.StringIO(text), infer_schema=False)


def test_from_a_folder_to_predictions(anyshot, tmp_path):
    photos(tmp_path / "photos")
    (tmp_path / "photos" / "bad.jpg").write_text("not an image")
    out, err = anyshot("create photos --labels none --encoder colour")
    assert out == ""
    assert "18 samples, 0 classes, 0 shots" in err
    assert 'Skipped "bad.jpg"' in err

    asked = table(anyshot("suggest photos.anyshot -n 3")[0])
    answer = pl.col("id").str.extract("red|green|blue", 0)
    asked.with_columns(label=answer).write_csv("next.csv")
    assert "New classes" in anyshot("label photos.anyshot next.csv")[1]
    predicted = table(anyshot("predict photos.anyshot")[0])
    assert predicted.columns[:3] == ["id", "label", "confidence"]
    assert predicted.select(pl.col("label") == answer).to_series().sum() == 18

    assert anyshot("predict photos.anyshot -o all.csv") == ("", "Wrote all.csv.\n")

    image(tmp_path / "new" / "x.png", "blue", 777)
    anyshot("export photos.anyshot -o classifier")
    own, exported = (anyshot(f"predict {path} new")[0] for path in ("photos.anyshot", "classifier"))
    assert own == exported
    assert table(own)["label"].to_list() == ["blue"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet", "jsonl"])
def test_an_export_imports_back_without_making_shots_of_predictions(anyshot, tmp_path, suffix):
    blobs(tmp_path / "s.npz")
    (tmp_path / "l.csv").write_text("id,label\n0,=1+1\n1,007\n2,NA\n")
    anyshot("create s.npz --labels l.csv --classes NA")
    anyshot(f"predict s.anyshot -o out.{suffix}")
    anyshot(f"create s.npz --project again --labels out.{suffix}")
    info = json.loads(anyshot("info again --json")[0])
    assert {c["name"]: c["shots"] for c in info["classes"]} == {"=1+1": 1, "007": 1, "NA": 1}


def test_evaluate_says_whether_the_pool_was_used(anyshot, tmp_path):
    blobs(tmp_path / "s.npz")
    anyshot("create s.npz")
    out, err = anyshot("evaluate s.anyshot --confusion c.csv")
    assert "pool was used" in err
    assert table(out)["class"].drop_nulls().to_list() == ["a", "b", "c"]
    assert pl.read_csv("c.csv")["samples"].sum() == 57
    assert not json.loads(anyshot("evaluate s.anyshot --no-pool --json")[0])["pool_used"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("create nowhere", "does not exist"),
        ("create empty", "empty"),
        ("create s.npz", "already exists"),
        ("create t.csv --text-column body", "body"),
        ("create s.npz --project empty --seed -1", "seed"),
        ("info s.npz", "Did you mean s.anyshot?"),
        ("info empty", "not an Anyshot project"),
        ("label s.anyshot t.csv", "t.csv"),
        ("label s.anyshot nowhere.csv", "nowhere.csv"),
        ("predict s.anyshot --among unseen", "none is unseen"),
        ("predict s.anyshot t.csv", "features"),
        ("predict s.anyshot t.csv -o t.csv", "overwrite"),
        ("predict s.anyshot -o s.npz", "overwrite"),
        ("predict s.anyshot -o s.anyshot/project.sqlite", "overwrite"),
        ("predict s.anyshot -o out.doc", ".doc"),
        ("export s.anyshot -o t.csv", "not an empty folder"),
        ("undo s.anyshot", "nothing to undo"),
    ],
)
def test_an_error_is_a_line_or_two_and_changes_nothing(anyshot, tmp_path, line, cause):
    blobs(tmp_path / "s.npz")
    (tmp_path / "empty").mkdir()
    (tmp_path / "t.csv").write_text("id,text,label\nq,some words here,a\n")
    anyshot("create s.npz")

    def files():
        paths = (path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file())
        # What a command computed before it failed may stay in the project's cache.
        return {path: path.read_bytes() for path in paths if "cache" not in path.parts}

    before = files()
    out, err = anyshot(line, status=1)
    assert out == ""
    assert cause in err
    assert len(err.splitlines()) <= 2
    assert files() == before


def test_a_class_name_cannot_steer_the_terminal(anyshot, tmp_path):
    blobs(tmp_path / "s.npz")
    (tmp_path / "l.csv").write_text("id,label\n0,\x1b[31m[bold]x\n")
    printed = "".join([*anyshot("create s.npz --labels l.csv"), *anyshot("info s.anyshot")])
    assert "[bold]x" in printed
    assert "\x1b" not in printed


def test_a_name_that_the_outputs_code_page_lacks_is_spelled_out(anyshot, tmp_path, monkeypatch):
    blobs(tmp_path / "s.npz")
    anyshot("create s.npz --classes 狐")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    anyshot("info s.anyshot")
    assert rb"\u72d0" in sys.stdout.buffer.getvalue()


def test_opening_again_keeps_corrections_and_takes_new_options(anyshot, tmp_path):
    blobs(tmp_path / "s.npz")
    (tmp_path / "l.csv").write_text("id,label\n0,a\n1,b\n")
    (tmp_path / "fix.csv").write_text("id,label\n1,a\n")
    anyshot("create s.npz --labels l.csv")
    anyshot("label s.anyshot fix.csv")
    (tmp_path / "s.npz").rename(tmp_path / "moved.npz")
    options = ("--project", "s.anyshot", "--labels", "l.csv", "--method", "paper")
    with serving("open", "moved.npz", *options) as (_, api):
        overview = api.get("overview").json()
    assert overview["method"] == "paper"
    assert [c["shots"] for c in overview["classes"]] == [2, 0]


@pytest.mark.skipif(sys.platform == "win32", reason="Signals and pipes differ on Windows.")
def test_ctrl_c_and_a_closed_pipe_end_quietly(anyshot, tmp_path):
    blobs(tmp_path / "s.npz")
    anyshot("create s.npz")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*ANYSHOT, "predict", "s.anyshot"], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""

    def interruptible():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with serving("open", "s.anyshot", stderr=subprocess.PIPE, preexec_fn=interruptible) as (
        process,
        _,
    ):
        assert any("Press Ctrl-C" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() in (0, 130)


def test_an_audit_and_the_tables_of_doubts(anyshot, tmp_path):
    blobs(tmp_path / "s.npz", shots=4)
    anyshot("create s.npz")
    asked = table(anyshot("audit s.anyshot -n 20")[0])
    assert asked.columns == ["id", "label", "anyshot_key"]
    answers = ["abc"[int(sample) % 3] for sample in asked["id"]]
    asked.with_columns(label=pl.Series(answers)).write_csv("audit.csv")
    out, err = anyshot("audit s.anyshot --answers audit.csv")
    assert "of 20 random predictions were right" in err
    assert table(out)["measure"].to_list() == ["accuracy", *["precision", "recall"] * 3]
    assert len(table(anyshot("suspects s.anyshot --all")[0])) == 32
    assert len(table(anyshot("strangers s.anyshot --all")[0])) == 28
    assert table(anyshot("duplicates s.anyshot")[0]).is_empty()
    asked.with_columns(label=pl.lit("a")).write_csv("wrong.csv")
    anyshot("label s.anyshot wrong.csv")
    out, err = anyshot("audit s.anyshot --json")
    assert f"out of date: {json.loads(out)['moved']} prediction" in err


def test_from_a_test_set_to_a_promise_and_counts(anyshot, tmp_path):
    blobs(tmp_path / "s.npz", per_class=120, shots=4)
    anyshot("create s.npz")
    assert "audit with --keep" in anyshot("export s.anyshot --precision 0.9 -o c", 1)[1]
    asked = table(anyshot("audit s.anyshot --keep")[0])
    assert table(anyshot("audit s.anyshot --keep")[0]).equals(asked)
    answers = ["abc"[int(sample) % 3] for sample in asked["id"]]
    asked.with_columns(label=pl.Series(answers)).write_csv("audit.csv")
    assert "Kept 300 answers" in anyshot("audit s.anyshot --answers audit.csv")[1]
    assert "for the test set were right" in anyshot("audit s.anyshot --answers audit.csv")[1]

    assert "assure with 95% confidence" in anyshot("export s.anyshot --precision 0.9 -o c")[1]
    for line in ("s.anyshot --precision 0.9", "s.anyshot s.npz --recall a=0.9", "c s.npz"):
        out, err = anyshot(f"predict {line}")
        assert (len(table(out)), err.count("assure with 95% confidence")) == (360, 1)
    assert anyshot("predict s.anyshot --precision 0.999")[1].count("cannot assure") == 1
    assert "no clear difference" in anyshot("compare s.anyshot c")[1]
    assert table(anyshot("compare s.anyshot")[0])["gain_since"].to_list() == ["0.0"]
    counts = table(anyshot("count s.anyshot")[0])
    assert counts.select("class", "estimate").rows() == [(name, "120") for name in "abc"]
    assert "crack=0.95" in anyshot("export s.anyshot --recall 0.9 -o d", 1)[1]
    assert "Released" in anyshot("audit s.anyshot --release")[1]


def test_scripts_get_json_and_the_result_can_be_taken_away(anyshot, tmp_path):
    photos(tmp_path / "photos")
    assert json.loads(anyshot("create photos --encoder colour --json")[0])["shots"] == 3
    for line in ("predict photos.anyshot --json", "predict photos.anyshot photos --json"):
        assert len({json.loads(row)["id"] for row in anyshot(line)[0].splitlines()}) == 18
    anyshot("export photos.anyshot --format folders -o sorted")
    assert len(list(tmp_path.glob("sorted/red/*.png"))) == 6
    anyshot("report photos.anyshot -o report.html")
    assert "<h1>photos</h1>" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_info_describes_an_interrupted_project_without_encoding_it(anyshot, tmp_path):
    options = Options(encoders=["colour"])
    creation.create(
        photos(tmp_path / "photos"), tmp_path / "p", SourceOptions(), options, Runtime()
    )
    assert "18 samples, 3 classes, 3 shots; not all encoded" in anyshot("info p")[0]
    assert json.loads(anyshot("info p --json")[0])["samples"] == 18
    assert not (tmp_path / "p" / "cache" / "features").exists()


def test_no_output_replaces_a_file_that_the_project_was_given(anyshot, tmp_path):
    given = {
        "source.csv": "id,x,y\na,1,0\nb,0,1\nc,1,0.1\n",
        "labels.csv": "id,label\na,p\nb,q\n",
        "truth.csv": "id,label\nc,p\n",
        "traits.csv": "class,big,red\np,1,0\nq,0,1\n",
        "later.csv": "id,label\nc,q\n",
        "among.csv": "class\np\nq\n",
    }
    for name, text in given.items():
        (tmp_path / name).write_text(text)
    anyshot("create source.csv --labels labels.csv --truth truth.csv --attributes traits.csv")
    anyshot("evaluate source.anyshot --truth later.csv")
    (tmp_path / "link.csv").symlink_to("truth.csv")
    (tmp_path / "here").symlink_to(tmp_path)
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "source.csv")
    (tmp_path / "labels.csv").rename(tmp_path / "moved.csv")
    given["moved.csv"] = given.pop("labels.csv")
    (tmp_path / "traits.csv").write_text(given["traits.csv"] + "\n")
    for output in (*given, "nope/../source.csv", "link.csv", "here/truth.csv", "hard.csv"):
        _, err = anyshot(f"predict source.anyshot --among among.csv -o {output}", status=1)
        assert "would overwrite" in err
    anyshot("evaluate source.anyshot --confusion truth.csv", status=1)
    anyshot("evaluate source.anyshot --confusion same.csv -o ./same.csv", status=1)
    assert all((tmp_path / name).read_text().startswith(text) for name, text in given.items())
    for _ in range(2):
        anyshot("predict source.anyshot -o nope/../out.csv")
    assert not (tmp_path / "nope").exists()


def test_a_rare_class_is_found_by_words_and_counted_at_random(anyshot, tmp_path):
    pl.DataFrame({"text": tickets(40, "stolen", range(0, 40, 10))}).write_csv("s.csv")
    anyshot("create s.csv --encoder tfidf")
    assert "go with --find" in anyshot("suggest s.anyshot --random", 1)[1]
    assert "No class has the name" in anyshot("suggest s.anyshot --find theft", 1)[1]

    def answer(options):
        anyshot(f"suggest s.anyshot --find theft {options} -o next.csv")
        asked = pl.read_csv("next.csv")
        given = (pl.col("id") % 10 == 0).replace_strict({True: "yes", False: "no"})
        asked.with_columns(label=given).write_csv("next.csv")
        assert "does not have" in anyshot("suggest s.anyshot --find theft -o next.csv", 1)[1]
        anyshot("label s.anyshot next.csv")
        return anyshot("suggest s.anyshot --find theft")[1]

    assert 'Found 4 of "theft" in 6 labels.' in answer("--words stolen -n 6")
    assert "likeliest 0 (95% interval, 12 at random)" in answer("--random -n 12")
    assert "5 questions to go" in anyshot("suggest s.anyshot --find theft --random -n 5")[1]
    assert "to go" not in anyshot("suggest s.anyshot --find theft --no-random")[1]
