name: incident-1
description: A GitLab upgrade that never happens, for the gate to catch
runtime: python
options:
  refresh: always
