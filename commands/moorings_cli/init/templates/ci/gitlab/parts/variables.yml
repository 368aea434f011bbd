# Under Settings, CI/CD, Variables, set these. Moorings' docs/pipelines.md has the details.
#   MOORINGS_COMMENT_TOKEN  A Reporter's access token with the scope `api`. Masked, not protected
#   AWS_REGION              Also the region of an S3 state bucket
#   AWS_READ_ROLE_ARN       A role that only reads. Scope it to the environment STACK-check
#   For OCI                 OCI_TENANCY_OCID, OCI_USER_OCID, OCI_FINGERPRINT and, as a file,
#                           OCI_PRIVATE_KEY_PATH. For STACK-check, a user that only reads
