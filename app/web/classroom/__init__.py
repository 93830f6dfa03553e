"""A class's pages and routes, for its lecturer and its students."""
