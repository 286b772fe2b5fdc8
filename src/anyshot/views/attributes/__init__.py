"""The Attributes view: why the attribute model errs, and steering it (Sahoo and Berger, 2020)."""

from anyshot.views.attributes.view import AttributesView

__all__ = ["AttributesView"]
