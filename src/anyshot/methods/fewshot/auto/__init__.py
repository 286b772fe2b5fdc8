"""`method="auto"`: a Gaussian process on weighted learners. `pipeline.py` shows its stages."""

from anyshot.methods.fewshot.auto.method import AutoFit, AutoMethod
from anyshot.methods.fewshot.auto.predictor import AutoPredictor

__all__ = ["AutoFit", "AutoMethod", "AutoPredictor"]
