"""Shiftlab from Python, with a server or without one."""
