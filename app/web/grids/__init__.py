"""Comparing runs over one or two settings."""
