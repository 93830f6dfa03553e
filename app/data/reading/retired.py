"""Warnings that no new upload draws. Stored uploads still hold them, so they stay declared."""

from ...i18n import phrase

phrase(
    "upload.guessed_encoding",
    "The file does not state its encoding, and was read as {encoding}. "
    "If any characters look wrong, choose another encoding.",
)
