"""Turn images or texts with few labels, or none, into a classifier you can trust."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from anyshot.api import Project, create, open
    from anyshot.classifier.classifier import Classifier
    from anyshot.classifier.folder import load_classifier
    from anyshot.errors import AnyshotError, AnyshotWarning
    from anyshot.methods.fewshot.estimator import FewShotEnsemble
    from anyshot.methods.zeroshot.estimator import AttributeClassifier
    from anyshot.views.search import ColumnFilter

__all__ = [
    "AnyshotError",
    "AnyshotWarning",
    "AttributeClassifier",
    "Classifier",
    "ColumnFilter",
    "FewShotEnsemble",
    "Project",
    "create",
    "load_classifier",
    "open",
]

# Names load on first use, so that `anyshot --help` does not wait for scikit-learn.
_MODULES = {
    "AnyshotError": "errors",
    "AnyshotWarning": "errors",
    "AttributeClassifier": "methods.zeroshot.estimator",
    "Classifier": "classifier.classifier",
    "ColumnFilter": "views.search",
    "FewShotEnsemble": "methods.fewshot.estimator",
    "Project": "api",
    "create": "api",
    "load_classifier": "classifier.folder",
    "open": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'anyshot' has no attribute {name!r}")
    return getattr(import_module(f"anyshot.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
