"""The rules, in the order that `moorings rules` and the docs list them."""

from moorings_policy.model import Rule, resource_rule, stack_rule
from moorings_policy.rules import boot_data, data

RULES: list[Rule] = [
    resource_rule(boot_data.user_data_replaces_host),
    resource_rule(boot_data.boot_data_not_ignored),
    resource_rule(data.data_is_protected),
    stack_rule(data.attached_host_deletes_first),
]
