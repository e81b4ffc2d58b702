"""Run proofrace side by side with its peers, and compare them."""
