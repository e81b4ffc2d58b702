"""Rewritings of a theory. A refutation of the result implies one of the original."""
