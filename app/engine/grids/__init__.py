"""A grid is a run for each combination of the values of one or two settings."""
