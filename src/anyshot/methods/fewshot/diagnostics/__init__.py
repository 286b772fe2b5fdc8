"""What to doubt: labels that look wrong, and samples that look like no class.

Both are read off `auto`'s posterior, whichever method makes the predictions.
"""

from anyshot.methods.fewshot.diagnostics.novelty import Strangers, strangers
from anyshot.methods.fewshot.diagnostics.suspects import Suspects, suspect_shots

__all__ = ["Strangers", "Suspects", "strangers", "suspect_shots"]
