"""The mathematics, written to be read: NumPy in float32, with gradients by hand.

README.md in this folder gives the order to read in.
"""
