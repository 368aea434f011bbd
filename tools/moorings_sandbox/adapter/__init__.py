"""A Pulumi provider that forwards to the real Terraform provider, as the official plugins do.

Nothing here knows any one resource: names and shapes come from the installed SDK and from the
provider's own schema.
"""


class AdapterError(Exception):
    """A call that cannot be forwarded, or that the provider rejected."""
