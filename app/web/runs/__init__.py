"""Reading a run, and asking its models."""
