"""A classifier's predictions over HTTP. Nothing that is sent to it is written anywhere."""

import os
import re
from collections.abc import Sequence
from functools import partial
from os import PathLike
from typing import Any

from anyshot.classifier.classifier import Classifier
from anyshot.classifier.folder import load_classifier
from anyshot.errors import AnyshotError
from anyshot.server.deployed.answering import Answerer
from anyshot.server.deployed.app import create_app
from anyshot.server.listening import Listener

_GRACE_SECONDS = 30


def serve(
    classifier: Classifier | str | PathLike[str],
    *,
    host: str = "127.0.0.1",
    port: int = 0,
    allow_hosts: Sequence[str] = (),
    **choices: Any,
) -> Listener:
    """Serve a classifier, or its folder, while Python goes on. It returns once models are loaded.

    The result has the `port`, the `token`, and `wait()` and `stop()`. The token is new each time,
    unless the environment sets ANYSHOT_TOKEN. The choices are those of `Project.predictions`.
    """
    token = os.environ.get("ANYSHOT_TOKEN", "").strip()
    if token and not re.fullmatch(r"[\w.~-]{16,}", token, re.ASCII):
        raise AnyshotError("ANYSHOT_TOKEN must be 16 or more letters, digits, or any of . _ ~ -")
    if not isinstance(classifier, Classifier):
        classifier = load_classifier(classifier)
    app = partial(create_app, Answerer(classifier, choices))
    return Listener(app, host, port, allow_hosts, token=token, grace=_GRACE_SECONDS)
