# yaml-language-server: $schema=moorings.schema.json
# Replace each value marked CHANGE. docs/ is Moorings' manual, which lists each system's settings.
config:
  # CHANGE: the one account that this stack may touch. Other credentials deploy nothing.
  aws:allowedAccountIds: ["000000000000"]
  aws:region: us-east-1
  moorings:gitlab:
    # CHANGE: who may connect, such as the range of your VPN.
    allowedCidrs: [10.0.0.0/8]
    # CHANGE: an Amazon Linux 2023 image. docs/deploying.md shows how to find the newest.
    ami: ami-00000000000000000
    availabilityZone: us-east-1a
    backups:
      # CHANGE: a second region, which gets a copy of each backup. See docs/backups.md.
      copyToRegion: us-west-2
    cloudwatchLogs: true
    dailySnapshots: 30
    # CHANGE: a name in the hosted zone.
    domain: gitlab.prod.example.com
    # CHANGE: a private zone also needs validationZoneId or certificateArn.
    hostedZoneId: Z00000000000000000000
    instanceType: m6i.2xlarge
    objectStorage:
      # It cannot be turned off later. See docs/object-storage.md.
      enabled: true
    # CHANGE: the newest patch, from https://docs.gitlab.com/releases/.
    # Changing this upgrades GitLab. Read docs/upgrading.md first.
    version: 19.6.2
    # GiB. It can grow, and never shrink.
    volumeSize: 500
  moorings:network:
    # The range and the zones cannot change later.
    cidr: 10.20.0.0/16
    zones: [us-east-1a, us-east-1b]
  # For an OKE cluster, uncomment this and the `oci` settings: see docs/oke.md.
  # moorings:oke:
  #   tenancyId: ocid1.tenancy.oc1..CHANGE
  #   compartmentId: ocid1.compartment.oc1..CHANGE
  #   cluster:
  #     version: v1.34.2
  #     pools:
  #       general: {version: v1.34.2, imageId: ocid1.image.oc1..CHANGE, size: 3}
  # oci:region: us-phoenix-1
  # oci:ignoreDefinedTags: [Oracle-Tags.CreatedBy, Oracle-Tags.CreatedOn]
  # Add the runners once GitLab is up and has issued a token: see docs/deploying.md.
  # moorings:runners:
  #   ami: ami-00000000000000000
  #   maxWorkers: 20
  #   version: 19.6.0
  moorings:tags:
    environment: prod
