"""Deploys the systems that a stack's settings describe."""

from moorings.program import run

run()
