"""Ensemble debiasing (Clark, Yatskar and Zettlemoyer, 2019), in two stages.

`bias_only` fits a table that sees nothing but the shortcut, or a weak model that has to find it.
`ensemble` then trains the main network beside that frozen model, under one of the `losses`.
`matching` makes the inputs of the tasks that compare sentences.
"""
