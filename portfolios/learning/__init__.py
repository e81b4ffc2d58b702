"""Learning a portfolio: the run matrix, collecting it, covering it and simulating on it."""
