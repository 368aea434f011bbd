"""One GitLab host, its data volume and the load balancers in front of it."""
