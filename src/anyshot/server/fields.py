"""The kinds of value that requests hold."""

from typing import Annotated

from pydantic import Field

from anyshot.project.edits.draft import MAX_NAME

Row = Annotated[int, Field(ge=0, lt=2**31)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
Text = Annotated[str, Field(max_length=10_000)]
Count = Annotated[int, Field(ge=1, le=1_000)]
