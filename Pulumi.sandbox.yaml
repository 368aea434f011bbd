# yaml-language-server: $schema=moorings.schema.json
# The stack for the local cloud. Its ids exist only there, and its passphrase is `sandbox`.
encryptionsalt: v1:KS1qyJmSqOs=:v1:g14evmQ5/bEximCT:WrLg9NQiM0NKfPDPMgmMkgQYUnXEDA==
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
    # Set 18.11.15 and deploy again to see an upgrade.
    version: 18.11.7
    volumeSize: 100
  moorings:network:
    zones: [us-east-1a, us-east-1b]
  moorings:oke:
    bastion:
      allowedCidrs: [192.0.2.0/24]
      imageId: ocid1.image.oc1.phx.linux-8
      sshKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA]
    cluster:
      pools:
        general:
          autoscaled: true
          imageId: ocid1.image.oc1.phx.oke-1-33-1
          size: 2
          version: v1.33.1
      version: v1.33.1
    compartmentId: ocid1.compartment.oc1..sandbox
    definedTags:
      Operations.CostCenter: "42"
    operator:
      imageId: ocid1.image.oc1.phx.linux-8
      sshKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA]
    tenancyId: ocid1.tenancy.oc1..sandbox
  moorings:runners:
    ami: ami-0703bfb5ad27af657
    maxWorkers: 4
    token:
      secure: v1:0EF93Qwg+MyEsLFp:BezMIOYvRBmj19MDxMhsRmsRzpBK6Gl6F+j2q1qHMR0Mrk6TT1Xk9xhDJcisxccQ1Q==
    # Set 18.11.4, deploy, and follow the roll with `moorings status --wait`.
    version: 18.11.2
  moorings:tags:
    environment: sandbox
  # The tags that the tenancy stamps on everything.
  oci:ignoreDefinedTags: [Oracle-Tags.CreatedBy, Oracle-Tags.CreatedOn]
  oci:region: us-phoenix-1
