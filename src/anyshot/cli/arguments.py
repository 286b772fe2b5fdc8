"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

ProjectFolder = Annotated[Path, Argument(metavar="PROJECT", help="The project's folder.")]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="A .csv, .tsv, .xlsx, .parquet or .jsonl file. [default: CSV on standard output]",
    ),
]
MatchBy = Annotated[
    Literal["id", "content"] | None,
    Option(
        "--match-by",
        help="If most labelled samples have changed: whether they are the same ones (id) or "
        "others (content).",
    ),
]
By = Annotated[
    str | None,
    Option("--by", metavar="NAME", help="Who is labelling. [default: the login name]"),
]
Confirm = Annotated[
    int | None,
    Option("--confirm", metavar="STEP", help="Another person's step, where it is in the way."),
]
Json = Annotated[bool, Option("--json", help="Answer in JSON.")]
JsonLines = Annotated[bool, Option("--json", help="Print JSON Lines in place of CSV.")]

Source = Annotated[
    Path,
    Argument(metavar="SOURCE", help="A folder or zip of images or texts, a table, or features."),
]
Folder = Annotated[
    Path | None,
    Option("--project", metavar="DIR", help="Where the project lives. [default: NAME.anyshot]"),
]
Labels = Annotated[
    str | None,
    Option(
        "--labels",
        metavar="FILE|none",
        help='A table (id,label) or export that alone says what is labelled; "none" for no labels.',
    ),
]
Truth = Annotated[
    Path | None, Option("--truth", metavar="FILE", help="True labels (id,label), only to score.")
]
Classes = Annotated[
    str | None,
    Option("--classes", metavar="NAMES_OR_FILE", help="Class names, with commas or in a file."),
]
Attributes = Annotated[
    Path | None,
    Option("--attributes", metavar="FILE_OR_DIR", help="A table of attributes for each class."),
]
TextColumns = Annotated[
    list[str] | None,
    Option("--text-column", metavar="NAME", help="The table's text column. Repeatable."),
]
LabelColumn = Annotated[
    str | None, Option("--label-column", metavar="NAME", help="The table's label column.")
]
IdColumn = Annotated[
    str | None, Option("--id-column", metavar="NAME", help="The table's id column.")
]
GroupColumn = Annotated[
    str | None,
    Option("--group-column", metavar="NAME", help="Rows of one patient, site or conversation."),
]
ImageColumn = Annotated[
    str | None, Option("--image-column", metavar="NAME", help="The table's image column.")
]
ImageFolder = Annotated[
    Path | None, Option("--image-folder", metavar="DIR", help="Where the table's images are.")
]
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME", help="The workbook's sheet.")]
HeaderRow = Annotated[
    int | None, Option("--header-row", metavar="N", min=0, help="The header's row; 0 for none.")
]
SkipRows = Annotated[
    int | None,
    Option("--skip-rows", metavar="N", min=0, help="Rows under the header that are not samples."),
]
NoLabel = Annotated[
    list[str] | None,
    Option("--no-label", metavar="WORD", help="What means no label, such as NA. Repeatable."),
]
Encoders = Annotated[
    list[str] | None,
    Option(
        "--encoder",
        metavar="NAME",
        help="A Hugging Face or timm model, a model's folder, or pixels, hog, colour or tfidf. "
        "Repeatable.",
    ),
]
Method = Annotated[
    Literal["auto", "paper"] | None,
    Option("--method", help="Our best, or the papers' as published. [default: auto]"),
]
Seed = Annotated[
    int | None, Option("--seed", metavar="N", help="For all that is random. [default: 0]")
]
Among = Annotated[
    str | None, Option("--among", metavar="all|unseen|FILE", help="The classes to choose among.")
]
Probabilities = Annotated[bool, Option("--probabilities", help="Add a column for each class.")]
MinProbability = Annotated[
    float,
    Option("--min-probability", metavar="P", min=0, max=1, help="Leave less likely labels out."),
]
MultiLabel = Annotated[
    bool, Option("--multi-label", help="A sample may have any number of classes, as a|b.")
]
Precision = Annotated[
    float | None,
    Option(
        "--precision",
        metavar="P",
        help="Label only where the test set assures that this share is right, such as 0.95.",
    ),
]
PerClass = Annotated[bool, Option("--per-class", help="Assure the precision of every class.")]
Recall = Annotated[
    str | None,
    Option("--recall", metavar="CLASS=P", help="Label enough to find this share of one class."),
]
ByColumn = Annotated[
    str | None,
    Option("--by-column", metavar="NAME", help="Count each value of a column; dates by month."),
]
Full = Annotated[
    bool, Option("--full", help="Run every encoder on every sample, and not only where needed.")
]
NoPool = Annotated[bool, Option("--no-pool", help="Keep unlabelled samples out of the fit.")]
Device = Annotated[
    str, Option("--device", metavar="NAME", help="Where encoders run: auto, cpu, cuda or mps.")
]
Cluster = Annotated[
    str | None,
    Option("--cluster", metavar="ADDRESS", help="A Dask scheduler to encode and predict on."),
]

Host = Annotated[str, Option("--host", metavar="ADDRESS", help="The address to listen on.")]
AllowHosts = Annotated[
    list[str] | None,
    Option("--allow-host", metavar="NAME", help="A proxy's name to accept. Repeatable."),
]
Port = Annotated[int, Option("--port", metavar="N", min=0, max=65535, help="0 takes a free port.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the page's address.")]


def examples(*lines: str) -> str:
    """An epilogue whose lines are kept as they are."""
    return "\b\nExamples:\n" + "\n".join(f"  anyshot {line}" for line in lines)
