"""The bastion and the operator host."""
