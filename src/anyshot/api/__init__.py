"""The one `Project`, composed of the layers beneath it, and the ways to get one."""

from anyshot.api.opening import create, open
from anyshot.api.project import Project

__all__ = ["Project", "create", "open"]
