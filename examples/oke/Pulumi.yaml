name: oke
description: An OKE cluster with its operator host
runtime: python
options:
  refresh: always
