spec:
  inputs:
    stage:
      description: One of your pipeline's stages.
      default: test
---
