"""Adversarial training: twelve methods on pixels, word embeddings and points."""
