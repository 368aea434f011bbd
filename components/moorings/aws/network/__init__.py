"""A VPC for the other components to live in."""
