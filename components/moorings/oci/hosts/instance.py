"""The instance behind the bastion and the operator."""

from collections.abc import Mapping

import pulumi
import pulumi_oci as oci

from moorings import lifecycle
from moorings.adoption import what_stops_running
from moorings.arguments import settled
from moorings.component import Scope
from moorings.errors import Refusal, refuse_any
from moorings.lookups import look_up
from moorings.oci.hosts import boot
from moorings.oci.hosts.args import HostSettings, OkeBastionArgs, OkeOperatorArgs
from moorings.oci.tenancy import availability_domains, placed, tagged

_NEED_A_NEW_HOST = (
    *("image_id", "ssh_keys", "snippets", "availability_domain", "helm_version"),
    "boot_revision",
)


def checked_domain(name: str, settings: HostSettings, opts: pulumi.InvokeOptions | None) -> str:
    """Refuse bad settings, and give the availability domain's full name."""
    refuse_any(name, boot.problems(settings))
    settings.require_unchanged(name, [each for each in _NEED_A_NEW_HOST if hasattr(settings, each)])
    return availability_domains(settings.tenancy_id, [settings.availability_domain], opts)[0]


def declare_instance(
    scope: Scope,
    args: OkeBastionArgs | OkeOperatorArgs,
    domain: str,
    facts: Mapping[str, pulumi.Input[str]] | None = None,
) -> oci.core.Instance:
    """The host reads `facts` as it runs. They stay out of `metadata`, which is boot data."""
    host = lifecycle.of(lifecycle.OCI_INSTANCE)
    return oci.core.Instance(
        scope.name("host"),
        availability_domain=domain,
        shape=args.shape,
        shape_config={"ocpus": args.ocpus, "memory_in_gbs": args.memory_gb},
        source_details={
            "source_type": "image",
            "source_id": args.image_id,
            "boot_volume_size_in_gbs": str(args.boot_volume_gb),
        },
        create_vnic_details={
            "subnet_id": args.subnet_id,
            "nsg_ids": [args.nsg_id],
            "assign_public_ip": "true" if isinstance(args, OkeBastionArgs) else "false",
            # No defined tags: the provider cannot ignore a tenancy's default ones down here.
            "freeform_tags": tagged(scope, args)["freeform_tags"],
        },
        instance_options={"are_legacy_imds_endpoints_disabled": True},
        metadata=_metadata(scope, args),
        extended_metadata=facts,
        **placed(scope, args, "host"),
        opts=scope.options(
            # Left to the provider, a new image would be an "update" that swaps the boot volume.
            replace_on_changes=[*host.boot_data, *host.image],
            # The subnet is too small for two, and the name is the same.
            delete_before_replace=True,
        ),
    )


def _metadata(scope: Scope, args: HostSettings) -> pulumi.Input[Mapping[str, str]]:
    old = args.adopted.host
    compartment = settled(args.compartment_id)
    if old is None or compartment is None:
        return boot.metadata(args)
    found = look_up(oci.core.get_instances, compartment_id=compartment, opts=scope.lookup).instances
    live = next(
        (each for each in found if each.id == old.id and "TERMINAT" not in each.state), None
    )
    if args.cutover:
        if live:
            pulumi.log.warn(what_stops_running(live.metadata.get("user_data", "")), scope.parent)
        return boot.metadata(args)
    if live is None:
        raise Refusal(
            f"{scope.prefix}: the adopted host is gone. Set cutover to true for a new one."
        )
    # The exact strings: the same text, compressed again, would replace the host.
    return pulumi.Output.secret(live.metadata)
