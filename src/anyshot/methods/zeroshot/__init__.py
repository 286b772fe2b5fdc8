"""Zero-shot learning from a class-by-attribute table, and the means to diagnose and steer it."""

from anyshot.methods.zeroshot.attribute_model import AttributeModel
from anyshot.methods.zeroshot.compatibility import Account
from anyshot.methods.zeroshot.diagnostics.diagnosis import Diagnosis
from anyshot.methods.zeroshot.diagnostics.readings import Readings
from anyshot.methods.zeroshot.diagnostics.steering import Suggestion, Verdict
from anyshot.methods.zeroshot.fit import AttributeFit, Confusion
from anyshot.methods.zeroshot.predictor import AttributePredictor
from anyshot.methods.zeroshot.supervision import AttributeSupervision, TooLittleToFitError

__all__ = [
    "Account",
    "AttributeFit",
    "AttributeModel",
    "AttributePredictor",
    "AttributeSupervision",
    "Confusion",
    "Diagnosis",
    "Readings",
    "Suggestion",
    "TooLittleToFitError",
    "Verdict",
]
