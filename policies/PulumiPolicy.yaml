# This runs the pack from the checkout. To publish it, use `moorings rules --export FOLDER`.
description: Every change takes effect, and nothing else is touched.
version: 0.1.0
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: ../.venv
