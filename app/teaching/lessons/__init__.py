"""Lessons: short sequences of steps, each a link to a lab with some words and perhaps a question.

A lesson holds no results. Its numbers and its right answers are computed from runs.
"""
