"""Made-up data that several labs use."""
