"""Inventing strategies and theory-axiom sets, on top of the run matrix."""
