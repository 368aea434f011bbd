name: gitlab
description: A GitLab server in a new network
runtime: python
options:
  refresh: always
