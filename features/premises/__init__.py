"""Rank a problem's premises by their relevance to its goal, from the formulas' text alone."""
