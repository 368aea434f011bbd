"""Deploys the systems that a stack's settings describe."""

from moorings.program import run

systems = run()

# Declare resources of your own below, after every refusal has had its turn. `systems` has the
# components to build on, such as `systems.network.vpc_id` and `systems.gitlab.url`.
