name: rolling-group
description: A group that rolls each change out to its hosts
runtime: python
options:
  refresh: always
