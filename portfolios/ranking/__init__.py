"""Learned premise rankers: their models as plain data, and their training."""
