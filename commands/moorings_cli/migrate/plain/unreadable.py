"""Inputs whose content neither a state nor the cloud gives back: files and write-only values."""

from moorings_cli.migrate.plain.declaration import Declaration, LiveResource

_FILE_HASHES = ("sourceCodeHash", "sourceHash")


def keep_files(resource: LiveResource, declared: Declaration) -> None:
    fields = resource.kind.inputs
    for key in list(declared.inputs):
        if (field := fields.get(key)) and field.is_file:
            ignored = [key, *(name for name in _FILE_HASHES if name in declared.inputs)]
            declared.ignored_inputs |= {name: declared.inputs.pop(name) for name in ignored}
            declared.ignore_changes += ignored
            kind = "FileAsset" if "asset.Asset" in field.annotation else "FileArchive"
            declared.notes.append(
                f"Terraform uploaded `{field.name}` from a file, which no state holds. To deploy "
                f"it from here, or to replace this, pass `{field.name}=pulumi.{kind}(PATH)` and "
                f"remove {' and '.join(ignored)} from `ignore_changes`."
            )


def keep_write_only(resource: LiveResource, declared: Declaration) -> None:
    for version in [key for key in declared.inputs if key.endswith("WoVersion")]:
        key = version.removesuffix("Version")
        if field := resource.kind.inputs.get(key):
            # The provider wants a value beside the version, and sends it only when that changes.
            # Ignoring it would not do, since a refresh empties the stored one.
            declared.inputs[key] = ""
            declared.notes.append(
                f"`{field.name}` is write-only, so no state holds it, and it is left empty. Pass "
                f"it as a secret before you raise `{field.name}_version` or replace this."
            )
