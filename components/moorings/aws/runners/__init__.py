"""A GitLab runner manager, and the workers that it scales."""
