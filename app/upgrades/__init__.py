"""Bringing what earlier versions stored to today's shape, so that nothing else need know of it."""
