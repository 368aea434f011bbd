"""The systems that the `moorings` project deploys, wired together from a stack's settings.

Each module imports its cloud's SDK, so the program imports only those that a stack uses.
"""
