"""Generates the program for a state, as if the cloud held just what the state says."""

from moorings_cli.migrate.plain.program import Program
from moorings_cli.migrate.plain.source import files_of
from moorings_cli.migrate.plain.stored import reading_of, translated
from support.terraform_states import document, migration_of

ACCOUNT = "111122223333"


def resource(address, attributes, *dependencies, **more):
    """`address` has no key of its own: give `index_key`."""
    module, kind, name = f"..{address}".rsplit(".", 2)
    provider = 'provider["registry.terraform.io/hashicorp/aws"]' + more.pop("alias", "")
    instance = {"attributes": attributes, "dependencies": list(dependencies), **more}
    block = {"mode": "managed", "type": kind, "name": name, "provider": provider}
    return block | {"module": module.lstrip("."), "instances": [instance]}


def arn(service, name, region="eu-west-1", account=ACCOUNT):
    return f"arn:aws:{service}:{region}:{account}:{name}"


def marked(*names):
    return [[{"type": "get_attr", "value": name}] for name in names]


def program_of(*blocks, outputs=None):
    content = document(list(blocks)) | {"outputs": outputs or {}}
    return as_if_read(migration_of(content, everything=True).plain)


def as_if_read(selection):
    readings = {}
    for plain in selection.resources.values():
        outputs = translated(plain.terraform, plain.kind)
        readings[plain] = reading_of(plain, {"id": plain.terraform.id, "outputs": outputs})
    return Program(selection, readings)


def code_of(program):
    return {name: content.decode() for name, content in files_of(program).items()}
