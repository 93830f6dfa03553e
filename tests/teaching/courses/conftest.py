import pytest

from tests.teaching.courses.lists import Taught


@pytest.fixture
def teach(app):
    with app.as_lecturer() as lecturer, app.http() as visitor:
        yield lambda *given, **named: Taught.start(lecturer, visitor, *given, **named)


@pytest.fixture
def course(teach):
    return teach()
