"""Computing a lesson before a class, and exporting it as a static site."""
