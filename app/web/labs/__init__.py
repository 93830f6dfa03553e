"""A lab's page, and the routes that describe labs and start their runs."""
