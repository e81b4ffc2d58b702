"""Clause guidance for E: what a proof teaches, and how that is fitted to another problem."""
