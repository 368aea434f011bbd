"""The children of a runner fleet that other code refers to."""

from moorings.aws.rolling import children as rolling
from moorings.lifecycle.children import Child

COMPONENT = "moorings:aws:RunnerFleet"

CACHE = Child("aws:s3/bucket:Bucket", "cache")
CACHE_EXPIRY = Child("aws:s3/bucketLifecycleConfiguration:BucketLifecycleConfiguration", "cache")
LOGS = Child("aws:cloudwatch/logGroup:LogGroup", "logs")
MANAGER = Child(rolling.COMPONENT, "manager")
WORKERS = Child(rolling.COMPONENT, "workers")
MANAGER_TEMPLATE = Child(rolling.TEMPLATE.type, rolling.TEMPLATE.name(MANAGER.part))
WORKER_TEMPLATE = Child(rolling.TEMPLATE.type, rolling.TEMPLATE.name(WORKERS.part))
MANAGER_GROUP = Child(rolling.GROUP.type, rolling.GROUP.name(MANAGER.part))
TOKEN = Child("aws:ssm/parameter:Parameter", "token")
