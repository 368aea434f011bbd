"""The `moorings` command."""
