"""Tables and plots of benches, batches, run matrices and portfolios, as one HTML page."""
