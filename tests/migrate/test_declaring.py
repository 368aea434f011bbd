"""What a plain resource declares, from states as the real clouds fill them in."""

import pytest

from moorings.lifecycle.properties import parse_path
from moorings_cli.migrate.plain.conventions import conventions
from moorings_cli.migrate.plain.declaration import LiveResource
from moorings_cli.migrate.plain.declaring import declare
from moorings_cli.migrate.plain.schemas import schema_of, sensitive_paths
from moorings_cli.migrate.plain.sdk import resource_class
from moorings_gate.terraform_reader.names import names_of


def live(terraform_type, create_before_destroy=False, **outputs):
    kind = resource_class(names_of(terraform_type).token)
    return LiveResource(terraform_type, kind, {"id": "an-id", **outputs}, create_before_destroy)


def declared(resource, *others, adopted=()):
    return declare([resource, *others], adopted)[0]


def inputs_of(terraform_type, **outputs):
    return declared(live(terraform_type, **outputs)).inputs


def field_at(fields, dotted):
    for key in dotted.split("."):
        field = fields and fields.get(key)
        fields = field and field.block
    return field


@pytest.mark.parametrize("terraform_type", conventions())
def test_the_written_table_names_real_inputs_and_leaves_out_only_computed_ones(terraform_type):
    row, fields = conventions()[terraform_type], live(terraform_type).kind.inputs
    columns = (row.assigned, row.defaults, row.kept, row.optional_blocks, row.only_when)
    named = [
        dotted
        for column in (*columns, row.default_patterns, row.superseded, row.foreign)
        for dotted in column
    ]
    for conditions, dotted in ((row.only_when[dotted], dotted) for dotted in row.only_when):
        named += [f"{dotted.rpartition('.')[0]}.{path}".lstrip(".") for path in conditions]
    named += [f"{at.rpartition('.')[0]}.{by}".lstrip(".") for at, by in row.superseded.items()]
    assert [dotted for dotted in [*named, *row.standalone] if not field_at(fields, dotted)] == []
    for keys in row.standalone.values():
        assert all(live(other).kind.inputs.get(key) for other, key in keys.items())
    assert set(row.assigned) - set(schema_of(terraform_type).computed) == set()


@pytest.mark.parametrize(
    ("terraform_type", "path"),
    [
        ("aws_db_instance", "password"),
        ("aws_iam_access_key", "secret"),
        ("aws_mq_broker", "users[*].password"),
        ("oci_database_db_system", "dbHome.database.adminPassword"),
    ],
)
def test_sensitive_paths_are_found_at_any_depth(terraform_type, path):
    assert parse_path(path) in sensitive_paths(terraform_type)
