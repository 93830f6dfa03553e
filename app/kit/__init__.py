"""What labs are built from. See docs/adding-an-experiment.md."""
