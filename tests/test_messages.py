import pytest

from anyshot.cli.terminal import plain
from anyshot.messages import in_words, option


@pytest.mark.parametrize(
    ("given", "python", "flag", "words"),
    [
        (["id_column"], "`id_column=`", "--id-column", 'the "id column" option'),
        (["among", "all"], '`among="all"`', "--among all", 'the "among" option set to "all"'),
        (["pool", False], "`pool=False`", "--no-pool", 'the "pool" option set to off'),
    ],
)
def test_each_interface_words_an_option_in_its_own_terms(given, python, flag, words):
    message = f"Use {option(*given)}, not `x`."
    assert [message, plain(message), in_words(message)] == [
        f"Use {term}, not `x`." for term in (python, flag, words)
    ]
