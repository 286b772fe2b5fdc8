"""The rows of tables as other programs save them: none is lost, merged or made up."""

import csv
import io
import json
import zipfile

import polars as pl
import pytest
import xlsxwriter

from anyshot.errors import AnyshotError, AnyshotWarning
from anyshot.progress import silent
from anyshot.sources import SourceOptions, read_classes, read_parts, read_source, reading

TEAMS = ["billing", "shipping", "access"]
THINGS = ["card", "parcel", "password", "invoice", "courier", "login", "charge", "box", "code"]
TEXTS = [f"There is something wrong with the {thing} again" for thing in THINGS]
ROWS = [[text, TEAMS[n % 3]] for n, text in enumerate(TEXTS)]


def as_csv(rows, **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows(rows)
    return stream.getvalue()


def texts(path, **options):
    return read_source(path, SourceOptions.of(**options)).samples["text"].to_list()


@pytest.fixture
def book(tmp_path):
    def make(**sheets):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
            for name, rows in sheets.items():
                sheet = workbook.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return tmp_path / "a.xlsx"

    return make


@pytest.fixture
def ods(tmp_path):
    def make(rows, repeats=1):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        row = f'<table:table-row table:number-rows-repeated="{repeats}">{{}}</table:table-row>'
        names = ("office", "table", "text")
        spaces = (f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in names)
        body = "".join(row.format("".join(map(cell.format, cells))) for cells in rows)
        with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            archive.writestr(
                "content.xml",
                f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
                f'<table:table table:name="a">{body}</table:table>'
                "</office:spreadsheet></office:body></office:document-content>",
            )
        return tmp_path / "a.ods"

    return make


@pytest.mark.parametrize("order", [1, -1])
def test_two_stray_quotes_swallow_no_row(file, order):
    said = ['"Never again', *TEXTS[:3], 'It is 15"', *TEXTS[3:]]
    lines = [["text", "label"], *([text, "a"] for text in said)]
    tabs, commas = ("".join(mark.join(line[::order]) + "\n" for line in lines) for mark in "\t,")
    assert texts(file(tabs, "a.tsv")) == said
    with pytest.raises(AnyshotError, match=r"row 2: .* swallow the rows below"):
        read_source(file(commas))


def test_a_letter_with_a_comma_on_every_line_is_one_text(file):
    letter = "Hello,\nI paid 1,000\nPlease, help\nRegards,\nAnn"
    assert texts(file(as_csv([["text", "label"], [letter, "a"]]))) == [letter]
    assert "spans several lines" in read_source(file(as_csv([["text"], [letter]]))).notes[0]


@pytest.mark.parametrize(
    "lines",
    [
        ["text", "Question, where is it", "label, id"],
        ['"Open', "a\tb", 'closed"', "'=1+1"],
        ["1,2", "3,4"],
        ["yes", "no"],
        [f"{text}\tand more" for text in TEXTS],
    ],
)
def test_a_txt_file_is_one_text_a_line(file, lines):
    assert texts(file("\n".join(lines), "a.txt")) == lines


def test_a_txt_file_can_be_called_a_table(file):
    assert texts(file(as_csv([["text", "label"], *ROWS]), "a.txt"), header_row=1) == TEXTS


def test_one_column_is_not_split_at_a_familiar_word(file):
    said = [*TEXTS, "Question, where is it"]
    assert texts(file("\n".join(["complaint", *said]))) == said


@pytest.mark.parametrize("gap", [[], [[]]])
def test_a_row_with_familiar_words_is_not_the_header(book, gap):
    rows = [[f"K-{n}", text, "Bug", "Open"] for n, text in enumerate(TEXTS)]
    rows[4][2:] = ["Question", "Review"]
    assert texts(book(a=[["Key", "What", "Type", "Status"], *rows[:4], *gap, *rows[4:]])) == TEXTS


@pytest.mark.parametrize(
    "others",
    [
        lambda n: [n % 3 + 1],
        lambda n: [TEAMS[n % 3]],
        lambda n: [f"2024-03-{n + 10} 10:00", f"T-{n}"],
        lambda n: [n * 1.5, "question" if n % 2 == 0 else "answer"],
    ],
)
def test_a_table_without_a_header_keeps_its_first_row(file, others):
    source = read_source(file(as_csv([*others(n), text] for n, text in enumerate(TEXTS))))
    assert source.samples["text"].to_list() == TEXTS
    assert "has no header" in source.notes[0]


def test_a_first_row_that_could_be_either_is_asked_about(file):
    path = file("\n".join(TEXTS))
    with pytest.raises(AnyshotError, match=r"row 1 .* header or a sample.*`header_row=0`"):
        read_source(path)
    assert (texts(path, header_row=0), texts(path, header_row=1)) == (TEXTS, TEXTS[1:])
    assert texts(path, text_column=TEXTS[0]) == TEXTS[1:]
    with pytest.raises(AnyshotError, match=r"Row 50 of table\.csv is blank"):
        texts(path, header_row=50)


@pytest.mark.parametrize(
    "extra",
    [
        [["Start Date", "Seconds taken", "Why?", "Team?"], ['{"ImportId":"x"}'] * 4],
        [["Start Date", "Seconds taken", "Why did you write?", "Team?"]],
        [["", "", "Open-Ended Response", "Response"]],
        [["", "seconds", "", ""]],
    ],
    ids=["Qualtrics", "questions", "SurveyMonkey", "units"],
)
def test_a_surveys_further_header_rows_are_no_samples(file, extra):
    rows = [["2024-03-01 10:00", 60 + n, *row] for n, row in enumerate(ROWS)]
    top = [["Start", "Duration", "Q1", "Q2"], *extra]
    path = file(as_csv([*top, *rows[:5], *top, *rows[5:]]))
    source = read_source(path, SourceOptions(label_column="Q2"))
    assert (source.samples["text"].to_list(), source.classes) == (TEXTS, tuple(sorted(TEAMS)))
    assert "under the header" in source.notes[0]
    assert "repeated header" in source.notes[1]


def test_rows_under_the_header_can_be_skipped_or_kept(file):
    path = file(as_csv([["text", "label"], ["What is wrong?", "Team"], *ROWS]))
    assert (texts(path, skip_rows=1), len(texts(path))) == (TEXTS, len(TEXTS) + 1)


def test_a_row_that_could_belong_to_the_header_is_asked_about(file):
    rows = [["2024-03-01", text] for text in TEXTS]
    path = file(as_csv([["V1", "Q1"], ["Start", "Why did you write?"], *rows]))
    with pytest.raises(AnyshotError, match=r"row 2 .* belongs to the header.*`skip_rows=1`"):
        read_source(path)
    assert texts(path, skip_rows=1) == TEXTS


def test_stray_quotes_among_unlabelled_rows(file):
    def lines(count):
        return file("text,label\n" + '"Never,\n' + "again,\n" * count + '15",\n')

    assert "spans several lines" in read_source(lines(1)).notes[0]
    with pytest.raises(AnyshotError, match="swallow"):
        read_source(lines(2))


def test_the_answers_to_one_question_are_named_from_the_row_below(file):
    top = [["Who", "Why", "Which?", "", ""], ["", "Open-Ended Response", "Price", "Speed", "Other"]]
    rows = [[n, text, "Price", "Speed", "Other"] for n, text in enumerate(TEXTS)]
    columns = read_source(file(as_csv(top + rows))).columns
    assert (columns.columns, columns.height) == (["Who", "Why", "Which?", "Speed", "Other"], 9)


CODEBOOK = [["Category", "Definition"], *([team, f"All about {team}"] for team in TEAMS[:2])]


@pytest.mark.parametrize("header", [["text", "label"], ["Why", "Team"]])
def test_the_responses_are_read_and_not_the_codebook(book, header):
    path = book(Codes=CODEBOOK, Answers=[header, *ROWS], Empty=[])
    source = read_source(path)
    assert source.samples["text"].to_list() == TEXTS
    assert source.notes[0] == 'Read the sheet "Answers" of a.xlsx, not "Codes".'
    assert read_classes(path).names == tuple(TEAMS[:2])


def test_sheets_that_are_alike_are_asked_about(book):
    path = book(May=[["text", "label"], *ROWS[:2]], June=[["text", "team"], *ROWS[2:]])
    with pytest.raises(AnyshotError, match=r'"May", "June"\. Name it with `sheet=`'):
        read_source(path)
    assert (texts(path, sheet="may"), texts(path, label_column="team")) == (TEXTS[:2], TEXTS[2:])
    with pytest.raises(AnyshotError, match='no sheet "July"'):
        texts(path, sheet="July")


@pytest.mark.parametrize(
    ("text", "encoding", "name"),
    [
        ("Le colis est arrivé abîmé \u2013 déjà payé 20 €", "cp1252", "a.csv"),
        ("Где моя посылка, верните деньги", "cp1251", "a.csv"),
        ("カードがまだ届きません", "cp932", "a.csv"),
        ("Grüße aus Köln", "utf-16", "a.txt"),
        ("plain words", "utf-16-le", "a.tsv"),
    ],
)
def test_what_excel_saves_is_read_and_its_encoding_named(file, text, encoding, name):
    table = as_csv([["text", "label"], [text, "a"]], delimiter="," if name == "a.csv" else "\t")
    source = read_source(file(table.encode(encoding), name))
    assert source.samples.select("text", "label").rows() == [(text, "a")]
    assert f"as {encoding}" in source.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(file, encoding):
    last = "Le colis est arrivé abîmé, déjà payé"
    lines = as_csv([["text"], *([f"{'plain words ' * 30}{n}"] for n in range(900)), [last]])
    assert texts(file(lines.encode(encoding)))[-1] == last


def test_an_open_document_sheet(ods):
    assert texts(ods([["text", "label"], *ROWS])) == TEXTS
    assert read_classes(ods([["class"], ["fox"], ["owl"]])).names == ("fox", "owl")
    with pytest.raises(AnyshotError, match="cells in a sheet"):
        read_source(ods([["a"] * 30], repeats=1_000_000))


def test_a_long_text_in_many_cells_is_refused_before_it_is_copied(book):
    with pytest.raises(AnyshotError, match="would expand"):
        read_source(book(a=[["a" * 30_000] * 40] * 100))


def test_a_workbook_that_cannot_be_read_says_why(file):
    locked = bytes.fromhex("d0cf11e0a1b11ae1") + "EncryptedPackage".encode("utf-16-le")
    with pytest.raises(AnyshotError, match="locked with a password"):
        read_source(file(locked.ljust(2048, b"\0"), "a.xlsx"))
    with pytest.raises(AnyshotError, match=r"not really \.xls\. Open it and save it as \.xlsx"):
        read_source(file("<html><table></table></html>", "a.xls"))
    with pytest.raises(AnyshotError, match=r"Save a\.numbers as \.xlsx"):
        read_source(file("", "a.numbers"))


def test_a_zipped_table(tmp_path):
    def zipped(**members):
        with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name.replace("_", "."), content)
        return tmp_path / "a.zip"

    table = as_csv([["text", "label"], *ROWS])
    assert texts(zipped(train_csv=table, README_txt="About")) == TEXTS
    assert texts(zipped(a_jsonl=json.dumps({"text": "a"}))) == ["a"]
    held_out = as_csv([["text", "label"], ["a text to score on", ROWS[0][1]]])
    both = read_source(zipped(train_csv=table, test_csv=held_out)).samples
    assert both.filter(text="a text to score on")["label"].to_list() == [None]
    with pytest.raises(AnyshotError, match=r"Unpack a\.xlsx"):
        read_source(zipped(a_xlsx=""))


@pytest.fixture
def in_parts(monkeypatch):
    monkeypatch.setattr(reading, "PART_ROWS", 6)
    options = SourceOptions(use_labels=False, every_row=True)
    return lambda path: [part for part, _ in read_parts(path, options, silent)]


def test_parts_follow_the_rules_of_the_whole(file, in_parts):
    header = ["name", "a", "b"]
    rows = [[f"s{n}", f"{n},5", n] for n in range(10)]
    # The last part by itself does not show that its comma is a decimal mark.
    lines = [header, *rows[:5], header, *rows[5:], ["t", "1,250", 5], ["Total", "51,25", 50]]
    path = file(as_csv(lines, delimiter=";"))
    with pytest.warns(AnyshotWarning, match="Skipped (1 repeated header|the totals)"):
        parts = in_parts(path)
    whole = read_source(path)
    assert (len(parts), len(whole)) == (3, 11)
    assert pl.concat(part.samples for part in parts).equals(whole.samples)
    assert all(part.numbered for part in parts)


def test_an_id_repeated_in_another_part_is_refused_before_any_work(file, in_parts):
    path = file(as_csv([["id", "text"], *enumerate(TEXTS), [0, "late"]]))
    with pytest.raises(AnyshotError, match='row 11: the id "0" is already in row 2'):
        in_parts(path)
