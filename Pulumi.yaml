name: moorings
description: GitLab, its runners and an OKE cluster
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: .venv
options:
  # Without a refresh, an update can write a stale value over a field that something else owns.
  refresh: always
