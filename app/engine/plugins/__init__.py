"""Other people's labs, methods and lessons, which only the operator can install."""
