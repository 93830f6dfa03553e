"""Uploading a table."""
