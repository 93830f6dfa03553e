"""People's own files: reading them, storing them, and who may see their rows."""
