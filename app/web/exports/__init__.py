"""What is taken away from a run: reports, notebooks, weights and fits."""
