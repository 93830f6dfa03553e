"""Attacks, and twelve ways to train against them.

Start with `attacks`, `defences` and `regularisers`. There, x is an example's continuous input, δ
its perturbation, g the gradient of its loss for x, and G the batch's mean gradient for the
parameters.
"""
