"""Options that several commands take together."""

import inspect
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

from anyshot.cli import arguments as arg
from anyshot.cli.terminal import say
from anyshot.errors import AnyshotError

if TYPE_CHECKING:
    from anyshot.api.project import Project


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass that a command takes, in the dataclass's place."""
    own = inspect.signature(command).parameters
    groups = {
        name: inspect.signature(own[name].annotation).parameters
        for name, parameter in own.items()
        if is_dataclass(parameter.annotation)
    }

    @wraps(command)
    def regrouped(**given: Any) -> None:
        for name, fields in groups.items():
            given[name] = own[name].annotation(**{field: given.pop(field) for field in fields})
        command(**given)

    shown = [
        field.replace(kind=field.KEYWORD_ONLY)
        for name, parameter in own.items()
        for field in groups.get(name, {name: parameter}).values()
    ]
    regrouped.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {field.name: field.annotation for field in shown}
    return regrouped


@dataclass(frozen=True)
class TableChoices:
    """Named as the keywords of `anyshot.create` and `Classifier.predict`."""

    text_column: arg.TextColumns = None
    id_column: arg.IdColumn = None
    image_column: arg.ImageColumn = None
    image_folder: arg.ImageFolder = None
    sheet: arg.Sheet = None
    header_row: arg.HeaderRow = None
    skip_rows: arg.SkipRows = None


@dataclass(frozen=True)
class Promised:
    precision: arg.Precision = None
    per_class: arg.PerClass = False
    recall: arg.Recall = None

    def keywords(self) -> dict[str, Any]:
        """As `Project.predictions` takes them."""
        if self.recall is None:
            return vars(self)
        name, _, share = self.recall.rpartition("=")
        with suppress(ValueError):
            if name:
                return vars(self) | {"recall": {name: float(share)}}
        raise AnyshotError("--recall takes a class and a share, such as crack=0.95.")

    def tell(self, project: "Project", new: bool, full: bool) -> None:
        """Say what is promised, and what that leaves to a person."""
        if self.precision or self.recall:
            plan = project.audits.thresholds(**self.keywords(), new=new, full=full)
            say(str(plan))
            # The library would warn of the same in fewer words.
            warnings.filterwarnings("ignore", re.escape(str(plan)[:40]))


@dataclass(frozen=True)
class ProjectChoices:
    source: arg.Source
    project: arg.Folder = None
    labels: arg.Labels = None
    truth: arg.Truth = None
    classes: arg.Classes = None
    multilabel: arg.MultiLabel = False
    attributes: arg.Attributes = None
    label_column: arg.LabelColumn = None
    no_label: arg.NoLabel = None
    group_column: arg.GroupColumn = None
    encoder: arg.Encoders = None
    method: arg.Method = None
    seed: arg.Seed = None
    among: arg.Among = None
    no_pool: arg.NoPool = False
    by: arg.By = None
    device: arg.Device = "auto"
    cluster: arg.Cluster = None


@dataclass(frozen=True)
class Serving:
    host: arg.Host = "127.0.0.1"
    allow_host: arg.AllowHosts = None
    port: arg.Port = 0
    no_browser: arg.NoBrowser = False
