"""The processes behind the pool: the supervisor of provers, and the workers that read."""
