"""Runs somebody's method where its author is, in a script or in a browser, on a run's materials.

It imports only the standard library, NumPy and `shiftlab.ml`, since a browser has nothing else.
See docs/explore/own-method.md.
"""
