"""The colours of the classes, in the page and in the report."""

PALETTE = (
    *("#4275d6", "#ee8a2b", "#3ca951", "#e0484b", "#9b66d9"),
    *("#22b3c4", "#ec77b8", "#9c6b4e", "#d4b712", "#14806f"),
    *("#8db7f2", "#b5306e", "#9bcb4f", "#f3a58c", "#6552b8"),
    *("#7f8526", "#6fd3ab", "#c9a0e8", "#bb501a", "#2a7fa3"),
)
"""Distinct on light and dark backgrounds. None is grey, which marks an unsure prediction."""
REST_COLOUR = "#5f7387"
"""For the samples that are not of one chosen class: quiet, but darker and bluer than that grey."""
GOLDEN_ANGLE = 137.508


def class_colour(class_id: int) -> str:
    """A CSS colour. Past the palette, consecutive classes differ in hue and lightness."""
    if class_id < 0:
        return REST_COLOUR
    if class_id < len(PALETTE):
        return PALETTE[class_id]
    lightness, chroma = (60, 46, 73)[class_id % 3], (58, 38)[class_id % 2]
    return f"lch({lightness} {chroma} {class_id * GOLDEN_ANGLE % 360:.1f})"
