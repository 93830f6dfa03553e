"""Whose work goes to a worker next."""
