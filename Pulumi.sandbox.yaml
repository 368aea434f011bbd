encryptionsalt: v1:KS1qyJmSqOs=:v1:g14evmQ5/bEximCT:WrLg9NQiM0NKfPDPMgmMkgQYUnXEDA==
# The stack that `make up` deploys to the local cloud. Its ids exist only there.
config:
  aws:allowedAccountIds: ["123456789012"]
  aws:region: us-east-1
  moorings:gitlab:
    allowedCidrs: [10.0.0.0/8]
    ami: ami-0703bfb5ad27af657
    availabilityZone: us-east-1a
    domain: gitlab.sandbox.test
    hostedZoneId: Z0SANDBOX
    registryDomain: registry.sandbox.test
    # Set 18.11.11 and run `make up` again to see an upgrade.
    version: 18.11.7
    volumeSize: 100
  moorings:network:
    zones: [us-east-1a, us-east-1b]
  moorings:tags:
    environment: sandbox
