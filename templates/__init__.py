"""Pages and explanations. This file makes the folder importable."""
