"""Many problems in one run: what to prove, in which rounds, and what is kept of it."""
