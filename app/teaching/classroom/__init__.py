"""Classes: a lesson, its students and their answers. This adds people and time, and no models."""
