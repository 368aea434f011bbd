"""Pulumi components where every change takes effect, and nothing else is touched."""
