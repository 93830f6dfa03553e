"""What changed? The kinds of shift. It uses only `shiftlab.kit` and `shiftlab.ml`."""
