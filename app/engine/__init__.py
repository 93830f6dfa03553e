"""Planning, training, storing and comparing the runs of any lab."""
