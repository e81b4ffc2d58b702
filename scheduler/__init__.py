"""Running a schedule: prover adapters, the race, the core pool and its processes."""
