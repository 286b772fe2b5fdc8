"""The Trust view: how good the predictions are, and which labels and samples to doubt."""

from anyshot.views.trust.audits import AuditsView
from anyshot.views.trust.doubts import DoubtsView

__all__ = ["AuditsView", "DoubtsView"]
