"""Runs a repository's pipeline against its sandbox, each job in a clone of its own."""
