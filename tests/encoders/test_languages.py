import pytest

from anyshot.encoders import default_encoders
from anyshot.encoders.question import asks_about, options_for
from anyshot.sources import read_source

TEXTS = {
    "en": "The parcel that I ordered last week has still not arrived, and nobody answers.",
    "de": "Das Paket, das ich letzte Woche bestellt habe, ist immer noch nicht angekommen.",
    "es": "El paquete que pedí la semana pasada todavía no ha llegado y nadie responde.",
    "zh": "我上周订购的包裹还没有到，也没有人回复我的问题。",  # noqa: RUF001
    "none": "12345",
}


@pytest.mark.parametrize(
    ("counts", "english"),
    [
        ({"en": 40, "es": 1, "none": 60}, True),
        ({"none": 5}, True),
        ({"de": 20}, False),
        ({"en": 15, "es": 5}, False),
        ({"zh": 20}, False),
    ],
)
def test_the_defaults_are_those_that_can_read_the_texts(counts, english, tmp_path):
    rows = [f'"{TEXTS[code]} {i}"' for code, n in counts.items() for i in range(n)]
    (tmp_path / "t.csv").write_text("\n".join(["text", *rows]), encoding="utf-8")
    names, notes = default_encoders(read_source(tmp_path / "t.csv"))
    assert ("sentence-transformers/all-mpnet-base-v2" in names) == english
    assert ("google/flan-t5-base" in names) == english
    assert sum("multilingual" in name for name in names) == 2 - english
    assert [list(counts)[-1] in note for note in notes] == ([] if english else [True])


def test_a_reader_speaks_only_for_classes_that_it_was_asked_about():
    classes = {"lost_card": "It is gone.", "refund": ""}
    asked = options_for(classes)
    assert asks_about(asked, classes | {"fees": ""})
    assert not asks_about(asked, classes | {"fees": "", "other": ""})
    many = dict.fromkeys(map(str, range(77)), "")
    assert not asks_about(options_for(many), many)
