"""Sentences that are declared with a code and a verdict, and words that a catalogue translates."""

from ..i18n import N_, Argument, Message, _, term, worded
from .claims import effect, note, qualified, unclear

__all__ = [
    "N_", "Argument", "Message", "_", "effect", "note", "qualified", "term", "unclear", "worded",
]  # fmt: skip
