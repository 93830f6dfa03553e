"""Telling the kinds of shift apart, and a remedy for each.

Both sources are rows of one X (N, D), which may be sparse. `in_target` (N,) says which rows are
the target's, and y (N,) holds the classes 0 to C − 1.
"""
