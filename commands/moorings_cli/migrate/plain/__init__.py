"""Turns what no component adopts into plain Pulumi resources, and writes their Python."""
