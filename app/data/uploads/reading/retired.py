"""Warnings that no new upload draws. Stored uploads still hold them, so they stay declared."""

from ....i18n import N_, phrase

phrase(
    "upload.guessed_encoding",
    "The file does not state its encoding, and was read as {encoding}. "
    "If any characters look wrong, choose another encoding.",
)
phrase("upload.no_header", "The file seems to have no header, so its columns were given numbers.")
phrase(
    "upload.by_length",
    "The texts were split by their length in characters, into “{first}” and “{second}”.",
)
phrase(
    "upload.by_column",
    "The texts were split by the column “{column}”, into “{first}” and “{second}”.",
)
phrase(
    "upload.by_value",
    "The values of the column “{column}” were dealt to “{first}” and “{second}”, so that the two "
    "share none.",
)
phrase(
    "upload.at_random",
    "The texts were dealt at random to “{first}” and “{second}”. This is the control: there is no "
    "shift to find.",
)
phrase(
    "upload.assumed_shift",
    "The file names no source, so a shift was made. One can also be made {shifts}.",
)
phrase(
    "upload.read_as_fractions",
    "The column “{column}” mixes two ways of writing an accuracy. "
    "Values up to 1 were read as fractions: {value} in row {row} is {accuracy:.1%}.",
)
phrase(
    "upload.two_units",
    "The column “{percent}” was read in percent, and “{fractions}” as fractions of 1.",
)
phrase("upload.more_columns", "Further warnings about other columns: {count}.")
N_("a total or an average, not a model")
phrase(
    "upload.assumed",
    "The column “{column}” was taken to hold {contents}. Choose another if that is wrong.",
)
phrase(
    "upload.joined",
    "The columns {columns} were joined to give {contents}. Choose one if that is wrong.",
)
phrase("upload.one_sheet", "Of the workbook's sheets, only “{sheet}” was read.")
phrase("upload.one_table", "Of the file's tables, only “{sheet}” was read.")
N_("a copy of the header")
N_("by length")
N_("by date")
N_("by another column")
N_("at random, as a control")
