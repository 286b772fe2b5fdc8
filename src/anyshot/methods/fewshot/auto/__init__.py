"""`method="auto"`: a Gaussian process on learners that the pool has denoised and weighted."""

from anyshot.methods.fewshot.auto.method import AutoFit, AutoMethod
from anyshot.methods.fewshot.auto.predictor import AutoPredictor

__all__ = ["AutoFit", "AutoMethod", "AutoPredictor"]
