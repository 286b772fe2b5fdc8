"""Turn images or texts with few labels, or none, into a classifier you can trust."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from anyshot.api import Project, create, open
    from anyshot.api.attributes import Attributes
    from anyshot.api.audits import Audits
    from anyshot.api.classifiers import evaluate
    from anyshot.api.colleagues import Conflicts, HandOuts
    from anyshot.api.find import Find
    from anyshot.api.learners import Learners
    from anyshot.api.one_class import OneClass
    from anyshot.classifier.classifier import Classifier
    from anyshot.classifier.folder import load_classifier
    from anyshot.errors import AnyshotError, AnyshotWarning, OthersEditError
    from anyshot.methods.fewshot.estimator import FewShotEnsemble
    from anyshot.methods.zeroshot.estimator import AttributeClassifier
    from anyshot.server.deployed import serve
    from anyshot.views.map import MapView
    from anyshot.views.samples import SamplesView
    from anyshot.views.search import ColumnFilter
    from anyshot.views.shots import ShotsView
    from anyshot.views.trust import DoubtsView

__all__ = [
    "AnyshotError",
    "AnyshotWarning",
    "AttributeClassifier",
    "Attributes",
    "Audits",
    "Classifier",
    "ColumnFilter",
    "Conflicts",
    "DoubtsView",
    "FewShotEnsemble",
    "Find",
    "HandOuts",
    "Learners",
    "MapView",
    "OneClass",
    "OthersEditError",
    "Project",
    "SamplesView",
    "ShotsView",
    "create",
    "evaluate",
    "load_classifier",
    "open",
    "serve",
]

# Names load on first use, so that `anyshot --help` does not wait for scikit-learn.
_MODULES = {
    "AnyshotError": "errors",
    "AnyshotWarning": "errors",
    "AttributeClassifier": "methods.zeroshot.estimator",
    "Attributes": "api.attributes",
    "Audits": "api.audits",
    "Classifier": "classifier.classifier",
    "ColumnFilter": "views.search",
    "Conflicts": "api.colleagues",
    "DoubtsView": "views.trust",
    "FewShotEnsemble": "methods.fewshot.estimator",
    "Find": "api.find",
    "HandOuts": "api.colleagues",
    "Learners": "api.learners",
    "MapView": "views.map",
    "OneClass": "api.one_class",
    "OthersEditError": "errors",
    "Project": "api",
    "SamplesView": "views.samples",
    "ShotsView": "views.shots",
    "create": "api",
    "evaluate": "api.classifiers",
    "load_classifier": "classifier.folder",
    "open": "api",
    "serve": "server.deployed",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'anyshot' has no attribute {name!r}")
    return getattr(import_module(f"anyshot.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
