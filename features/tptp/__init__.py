"""The TPTP language: statements, parser, type checker and printer."""
