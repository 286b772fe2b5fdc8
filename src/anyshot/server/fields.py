"""The kinds of value that requests hold, and what is said of one that does not fit."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from anyshot.project.edits.draft import MAX_NAME

Row = Annotated[int, Field(ge=0, lt=2**31)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
Text = Annotated[str, Field(max_length=10_000)]
Count = Annotated[int, Field(ge=1, le=1_000)]


_NEEDS = {
    "missing": "is missing",
    "string_too_short": "cannot be empty",
    "string_too_long": "can have at most {max_length} characters",
    "too_short": "needs at least {min_length} entries",
    "too_long": "can have at most {max_length} entries",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "base64_decode": "must be in Base64",
    "literal_error": "must be {expected}",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "must be a number"),
}
"""What each of pydantic's error types asks of a value."""
_SUBJECTS = {
    "n": "number",
    "to": "new name",
    "min_probability": "least probability",
    "body": "request",
    "texts": "list of texts",
    "images": "list of images",
}


def complaint(error: Mapping[str, Any]) -> str:
    """One of pydantic's validation errors as a sentence, such as "The name cannot be empty."."""
    place, *path = error["loc"]
    field = str(next((part for part in path if isinstance(part, str)), place))
    limits = {
        name: f"{limit:,.12g}" if isinstance(limit, int | float) else limit
        for name, limit in error.get("ctx", {}).items()
    }
    need = _NEEDS.get(error["type"], "cannot be read").format(**limits)
    return f"The {_SUBJECTS.get(field, field.replace('_', ' '))} {need}."
