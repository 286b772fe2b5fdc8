"""FSLDiagnotor as published: Yang et al., "Diagnosing Ensemble Few-Shot Classifiers" (2022)."""

from anyshot.methods.fewshot.paper.ensemble import PaperPredictor
from anyshot.methods.fewshot.paper.method import PaperFit, PaperMethod
from anyshot.methods.fewshot.paper.subset import SolverName

__all__ = ["PaperFit", "PaperMethod", "PaperPredictor", "SolverName"]
