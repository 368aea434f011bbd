"""Keeps credentials that expire or rotate out of the stack's state."""

import pulumi

from moorings.errors import refuse_any

_VARIABLES = {
    "aws": {
        "accessKey": "AWS_ACCESS_KEY_ID",
        "secretKey": "AWS_SECRET_ACCESS_KEY",
        "token": "AWS_SESSION_TOKEN",
    },
    "oci": {
        "fingerprint": "OCI_FINGERPRINT",
        "privateKey": "OCI_PRIVATE_KEY",
        "privateKeyPassword": "OCI_PRIVATE_KEY_PASSWORD",
        "tokenExchangeClientSecret": "OCI_TOKEN_EXCHANGE_CLIENT_SECRET",
    },
}


def refuse_stored_credentials(package: str) -> None:
    """Pulumi stores a provider's settings, and each refresh uses the stored ones."""
    config = pulumi.Config(package)
    given = {key: variable for key, variable in _VARIABLES[package].items() if config.get(key)}
    if "webIdentityToken" in (config.get_object("assumeRoleWithWebIdentity") or {}):
        given["assumeRoleWithWebIdentity"] = "AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE"
    refuse_any(
        "Pulumi would keep using these credentials after they are rotated, which locks the stack",
        (
            f"run `pulumi config rm {package}:{key}`, and set {variable} or use a profile."
            for key, variable in given.items()
        ),
    )
