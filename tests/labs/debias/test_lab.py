from markupsafe import escape

from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.web.http.rendering import environment


def test_the_explanation_shows_the_real_code():
    variables = DEBIAS.explanation()
    page = environment.get_template("explanations/debias.html").render(
        variables, preset=str, lab_link=str
    )
    assert all(str(escape(source)) in page for source in variables["sources"].values())
