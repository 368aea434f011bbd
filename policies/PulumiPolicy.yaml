description: Every change takes effect, and nothing else is touched.
version: 0.1.0
runtime:
  name: python
  options:
    virtualenv: ../.venv
