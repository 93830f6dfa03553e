"""What an upload asks when a file can be read in more than one way.

The reader goes on with the likeliest answer, so that one pass finds every question and can show
what those answers would give. Nothing is stored while a question is open.
"""

from typing import Any, NamedTuple

from ....i18n import N_, Message, phrase, say, term
from .cells import column_list

# A new role needs only its line here to be asked about.
CONTENTS = {
    "text_column": N_("the texts"),
    "label_column": N_("the labels"),
    "source_column": N_("the sources"),
    "name_column": N_("the models' names"),
    "id_column": N_("the ID accuracies"),
    "ood_column": N_("the OOD accuracies"),
    "test_set_column": N_("the test sets"),
    "accuracy_column": N_("the accuracies"),
    "shift_column": N_("the values to split the texts by"),
}
WHICH_COLUMN = phrase("upload.which_column", "Which column holds {contents}?")
CANDIDATES = phrase("upload.candidates", "Choose from {candidates}.")
_SENTENCES = {
    "id_column": phrase(
        "upload.which_id", "Which test is ID, on data like those that the models were trained on?"
    ),
    "ood_column": phrase("upload.which_ood", "Which test is OOD, on the shifted data?"),
    "source_column": phrase(
        "upload.which_source",
        "Which column holds the sources? If none does, choose a shift to make.",
    ),
    "test_set_column": phrase(
        "upload.which_test_sets",
        "Models have several rows. Which column, if any, names the test set of a row?",
    ),
}


class Question(NamedTuple):
    """setting: the option that answers it.

    candidates: values for that option, the likeliest first.
    """

    setting: str
    message: Message
    candidates: list[str]

    def described(self) -> dict[str, Any]:
        said = say(self.message)
        return {"setting": self.setting, "question": said, "candidates": self.candidates}

    def with_candidates(self) -> Message:
        offer = CANDIDATES(candidates=column_list(self.candidates))
        return Message(code=self.message["code"], args={**self.message["args"], "also": [offer]})


def about_role(role: str) -> Message:
    return _SENTENCES[role]() if role in _SENTENCES else WHICH_COLUMN(contents=term(CONTENTS[role]))
