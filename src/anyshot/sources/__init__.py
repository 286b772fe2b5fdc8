"""Users' files to samples, labels and attribute tables, and tables back to files."""

from anyshot.cache.atomic import atomic_write
from anyshot.sources.classes.attributes import read_attributes
from anyshot.sources.classes.lists import read_classes
from anyshot.sources.images.collections import thumbnail
from anyshot.sources.memory import keep_source
from anyshot.sources.names import class_key, class_name, match_classes, spoken_name
from anyshot.sources.reading import read_parts, read_source
from anyshot.sources.samples import (
    AttributeTable,
    ClassList,
    Images,
    SampleKind,
    Skipped,
    Source,
    SourceOptions,
)
from anyshot.sources.tables.writing import TABLE_FORMATS, table_bytes, write_table

__all__ = [
    "TABLE_FORMATS",
    "AttributeTable",
    "ClassList",
    "Images",
    "SampleKind",
    "Skipped",
    "Source",
    "SourceOptions",
    "atomic_write",
    "class_key",
    "class_name",
    "keep_source",
    "match_classes",
    "read_attributes",
    "read_classes",
    "read_parts",
    "read_source",
    "spoken_name",
    "table_bytes",
    "thumbnail",
    "write_table",
]
