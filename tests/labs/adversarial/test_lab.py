from markupsafe import escape

from shiftlab.labs.adversarial.lab import ADVERSARIAL
from shiftlab.labs.adversarial.methods import DEFENCES
from shiftlab.ml.primitives import source_of
from shiftlab.web.http.rendering import environment


def test_the_explanation_shows_the_source_of_every_method():
    page = environment.get_template("explanations/adversarial.html").render(
        ADVERSARIAL.explanation(), preset=str, lab_link=str
    )
    for method in map(DEFENCES.get, DEFENCES.built_in):
        assert str(escape(source_of(method.function))) in page
    assert "@primitive" not in page
