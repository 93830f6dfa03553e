"""The kernels, and the compiler that turns them into machine code.

Only the process that compiles imports this package, and with it numba. A kernel allocates nothing
and raises nothing, so that its machine code runs without numba. It fills the arrays that it is
given, and returns False, with its inputs untouched, if their shapes do not fit together.
"""
