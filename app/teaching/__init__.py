"""Lessons, the classes that take them, and getting them ready. No lab knows of these."""
