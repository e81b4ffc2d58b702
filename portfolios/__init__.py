"""What to run: portfolios and views, and how they are collected, covered and trained."""
