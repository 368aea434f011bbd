# Under Settings, Environments, create STACK-check for each stack. Moorings' docs/pipelines.md has
# the details.
#   AWS_REGION           A variable. Also the region of an S3 state bucket
#   AWS_READ_ROLE_ARN    A variable: a role that only reads
#   For OCI              The variables OCI_TENANCY_OCID, OCI_USER_OCID and OCI_FINGERPRINT, and
#                        the secret OCI_PRIVATE_KEY. For STACK-check, a user that only reads
