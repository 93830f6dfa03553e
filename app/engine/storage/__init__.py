"""The stored runs and entries, and the cache of trials."""
