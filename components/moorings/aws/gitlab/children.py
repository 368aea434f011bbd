"""The children of a GitLab server that other code refers to, and the ports that lead to it."""

from moorings import lifecycle
from moorings.aws.children import policy_attachment
from moorings.lifecycle.children import Child, name_part

COMPONENT = "moorings:aws:GitLabServer"

BUCKETS_OUTPUT = "buckets"
ISOLATED_OUTPUT = "isolated"
IDENTITY_OUTPUT = "identity"
ADDRESSES_OUTPUT = "loadBalancerNames"
SOURCE_OUTPUT = "volumeSource"
OVERDUE_OUTPUT = "backupsOverdueAfterHours"
EXTERNAL_DATABASE_OUTPUT = "externalDatabase"
"""The host cannot see the migrations, and so never reports `ready`."""

BLANK = "blank"
ADOPTED = "adopted"
"""A volume's source is one of these two, or the id of the snapshot that it restores."""

HOST = Child(lifecycle.EC2_INSTANCE, "host")
INTERFACE = Child("aws:ec2/networkInterface:NetworkInterface", "host")
CLIENTS = Child("aws:ec2/securityGroup:SecurityGroup", "clients")
ROLE = Child("aws:iam/role:Role", "host")
PROFILE = Child("aws:iam/instanceProfile:InstanceProfile", "host")
POLICY_ATTACHMENT = policy_attachment(ROLE.part)

VOLUME = Child(lifecycle.EBS_VOLUME, "data")
OTHER_VOLUME = Child(lifecycle.EBS_VOLUME, "data-{}")
"""Named after its source, so that a restore adds a volume and replaces none."""
ADOPTED_VOLUME = OTHER_VOLUME.of(ADOPTED)
ATTACHMENT = Child("aws:ec2/volumeAttachment:VolumeAttachment", "data")
RECORD_TAG = Child("aws:ec2/tag:Tag", "data-deployed")
VOLUME_OWNER_TAG = Child(RECORD_TAG.type, "data-owner")
VOLUME_SERVER_TAG = Child(RECORD_TAG.type, "data-server")
VOLUME_BUCKET_TAG = Child(RECORD_TAG.type, "data-tag-{}")
"""One for each bucket tag, on a volume that the stack does not manage."""
VOLUME_DAILY_TAG = Child(RECORD_TAG.type, "data-daily")
DAILY_POLICY = Child("aws:dlm/lifecyclePolicy:LifecyclePolicy", "daily")
SNAPSHOT = Child("aws:ebs/snapshot:Snapshot", "before-host-{}")
ROOT_SNAPSHOT = Child(SNAPSHOT.type, "root-before-host-{}")
"""Of an adopted host's own disk, at its cutover."""
DATA_KEY = Child("aws:kms/key:Key", "data")
BUCKET = Child("aws:s3/bucket:Bucket", "files-{}")
"""One for each kind of file, such as artifacts."""
LOGS = Child("aws:cloudwatch/logGroup:LogGroup", "logs")

PLAN = Child("aws:backup/plan:Plan", "backups")
SELECTION = Child("aws:backup/selection:Selection", "backups")
VAULT = Child("aws:backup/vault:Vault", "backups")
COPY_VAULT = Child(VAULT.type, "to-{}")
"""One for each region that gets copies, as is COPY_KEY."""
COPY_KEY = Child(DATA_KEY.type, "to-{}")
BACKUP_ROLE = Child(ROLE.type, "backups")
GRACE_HOURS = 8
"""How long after its time a snapshot, a backup or a copy may take before it is overdue."""

CERTIFICATE = Child("aws:acm/certificate:Certificate", "certificate")
WEB_BALANCER = Child("aws:lb/loadBalancer:LoadBalancer", "web")
SSH_BALANCER = Child(WEB_BALANCER.type, "ssh")
RECORD = Child("aws:route53/record:Record", "{}")
RECORD_PURPOSES = ("web", "registry", "ssh")
VALIDATION_RECORD = Child(RECORD.type, "proof-{}")
"""One for each domain that ACM validates."""
LISTENER = Child("aws:lb/listener:Listener", "{}")
"""One for each route (https, git, admin), as are the next two."""
TARGET_GROUP = Child("aws:lb/targetGroup:TargetGroup", "{}")
TARGET = Child("aws:lb/targetGroupAttachment:TargetGroupAttachment", "{}")
CLASSIC_TARGET = Child("aws:elb/attachment:Attachment", "in-{}")
ADDRESS = Child("aws:ec2/eipAssociation:EipAssociation", "address")

IDLE_SECONDS = 600
"""The web load balancer's idle timeout. Git can take minutes to start sending a large pack."""
HTTP_PORT, HTTPS_PORT, SSH_PORT = 80, 443, 22
MOVED_SSHD_PORT = 2222
"""Where the host's own sshd listens if git has port 22."""
PUBLIC_PORTS = {"https": HTTPS_PORT, "git": SSH_PORT}
"""The load balancers' ports, by route. The port of `admin` is a setting."""
HOST_PORTS = {"https": HTTP_PORT, "git": 2222, "admin": SSH_PORT}


def target_in(group_arn: str, port: int | None) -> Child:
    """The host's registration in a target group of the user's."""
    return TARGET.of(f"in-{name_part(f'{group_arn} {port}')}")


def host_record(zone_id: str, name: str) -> Child:
    """A record that leads straight to the host. Two zones may hold the same name."""
    return RECORD.of(f"name-{name_part(f'{zone_id} {name.lower()}')}")


def volume_from(source: str) -> Child:
    return VOLUME if source == BLANK else OTHER_VOLUME.of(source)


def source_for(snapshot_id: object, number: int) -> str:
    if not snapshot_id:
        return BLANK
    return f"{snapshot_id}" if number == 1 else f"{snapshot_id}.{number}"


def restore_of(source: str | None) -> tuple[str | None, int]:
    """The snapshot id and restore number in a source. The id is None unless it is a restore."""
    if source is None or source in (BLANK, ADOPTED):
        return None, 1
    snapshot_id, _, number = source.partition(".")
    return snapshot_id, int(number or 1)
