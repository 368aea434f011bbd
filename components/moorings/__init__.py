"""Pulumi components where every change takes effect, and nothing else is touched."""

from moorings.errors import Refusal

__all__ = ["Refusal"]
