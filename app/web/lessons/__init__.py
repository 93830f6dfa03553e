"""A lesson's page and its routes."""
