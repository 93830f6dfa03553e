"""The life of a run, and the work on its models afterwards."""
