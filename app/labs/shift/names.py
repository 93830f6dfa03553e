"""What the built-in data's columns, values and classes are called. An upload's keep their names."""

from ...kit.sentences import N_, Argument, term
from .settings import HOSPITALS, POINTS

_COLUMNS = {
    "age": N_("Age"),
    "sex": N_("Sex (1 is male)"),
    "chest_pain": N_("Kind of chest pain (4 is none)"),
    "blood_pressure": N_("Resting blood pressure"),
    "cholesterol": N_("Cholesterol"),
    "high_sugar": N_("High fasting sugar"),
    "ecg": N_("Resting ECG (0 is normal)"),
    "heart_rate": N_("Highest heart rate"),
    "angina": N_("Angina on exercise"),
    "st_depression": N_("ST depression"),
}
_CLASSES = {
    POINTS: {"0": N_("Orange"), "1": N_("Blue")},
    HOSPITALS: {"healthy": N_("Healthy"), "ill": N_("Ill")},
    "real_reviews": {"negative": N_("Negative review"), "positive": N_("Positive review")},
}
_VALUES = {None: N_("Missing"), "": N_("Other values"), "✓": N_("present"), "✗": N_("absent")}
TESTS = {
    "x": N_("the inputs P(x)"),
    "y": N_("the class shares P(y)"),
    "x_given_y": N_("the look of each class P(x|y)"),
    "y_given_x": N_("the rule P(y|x)"),
}


def column_name(dataset: str, column: str) -> Argument:
    return term(_COLUMNS[column]) if dataset == HOSPITALS else column


def class_name(dataset: str, name: str) -> Argument:
    return term(_CLASSES[dataset][name]) if dataset in _CLASSES else name


def value_name(values: str | None) -> Argument:
    return term(_VALUES[values]) if values in _VALUES else str(values)
