"""A course: a class list and its classes."""
