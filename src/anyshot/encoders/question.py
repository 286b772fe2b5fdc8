"""The question that a reader is asked after each text, with the classes as its options."""

from collections.abc import Mapping, Sequence

from anyshot.sources.names import spoken_name

Classes = Mapping[str, str]
"""Each class's name, and its description or ""."""

MAX_OPTIONS = 12
_MAX_CHARACTERS = 400
"""Of all options together. They are read again with every text, so their length is paid for."""
_MAX_DESCRIPTION = 80


def answer(name: str) -> str:
    """A class's name as the reader sees it among the options, and would say it."""
    return spoken_name(name).lower()


def options_for(classes: Classes) -> tuple[str, ...]:
    """The classes with their short descriptions, or else without, or else none: whichever fits."""
    if not 2 <= len(classes) <= MAX_OPTIONS:
        return ()
    described = [
        f"{answer(name)}: {text}" if 0 < len(text) <= _MAX_DESCRIPTION else answer(name)
        for name, text in classes.items()
    ]
    for options in (described, [answer(name) for name in classes]):
        if sum(map(len, options)) <= _MAX_CHARACTERS:
            return tuple(sorted(options))
    return ()


def question(options: Sequence[str]) -> str:
    if not options:
        return "Which word best describes the text above?"
    listed = "".join(f"\n- {option}" for option in options)
    return f"Which of these best describes the text above?\nOPTIONS:{listed}"


def asks_about(asked: Sequence[str], classes: Classes) -> bool:
    """Whether two thirds of the classes were options. A reader's answers say little of others."""
    options = {option.partition(": ")[0] for option in asked}
    return 3 * sum(answer(name).partition(": ")[0] in options for name in classes) >= 2 * len(
        classes
    )


def is_worth_asking_again(asked: Sequence[str], classes: Classes) -> bool:
    """Whether the classes fit a question, and a third of the old and new options differ."""
    old, new = set(asked), set(options_for(classes))
    return bool(new) and 3 * len(old ^ new) >= len(old | new)
