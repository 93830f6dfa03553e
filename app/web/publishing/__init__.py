"""Preparing a lesson or a link, and exporting it as a static site."""
