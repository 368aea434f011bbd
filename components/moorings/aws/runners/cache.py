"""The bucket that holds jobs' caches."""

# Unevaluated annotations spare a stack with no runners the import of S3's classes.
from __future__ import annotations

import pulumi_aws as aws

from moorings.component import Scope


def cache_bucket(scope: Scope, expiry_days: int) -> aws.s3.Bucket:
    """New buckets are private and encrypted by default."""
    name = scope.name("cache")
    bucket = aws.s3.Bucket(
        name,
        bucket_prefix="runner-cache-",  # The logical name may hold what a bucket's may not.
        force_destroy=True,  # A cache can be rebuilt, and would otherwise block every destroy.
        tags=scope.tags("cache"),
        opts=scope.options(),
    )
    aws.s3.BucketLifecycleConfiguration(
        name,
        bucket=bucket.bucket,
        rules=[
            {
                "id": "expire",
                "status": "Enabled",
                "filter": {},
                "expiration": {"days": expiry_days},
                "abort_incomplete_multipart_upload": {"days_after_initiation": 1},
            }
        ],
        opts=scope.options(),
    )
    return bucket
