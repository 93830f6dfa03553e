import pytest

from shiftlab.labs.registry import LABS

ROUTES = ["resolve", "runs"]


def refused(http, experiment, body, route="runs", **options):
    answer = http.post(f"/api/v1/experiments/{experiment}/{route}", content=body, **options)
    assert answer.status_code == 422, answer.text
    assert answer.headers["content-type"] == "application/problem+json"
    return {error["setting"]: error["message"] for error in answer.json()["errors"]}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("body", "setting", "allowed"),
    [
        ('{"repeats": "3"}', "repeats", "a whole number from 1 to 20"),
        ('{"repeats": true}', "repeats", "a whole number from 1 to 20"),
        ('{"repeats": 2.5}', "repeats", "a whole number from 1 to 20"),
        ('{"label_noise": NaN}', "label_noise", "a number from 0 to"),
        ('{"label_noise": 1e999}', "label_noise", "a number from 0 to"),
        ('{"sizes": []}', "sizes", "a list of 1 to"),
        ('{"sizes": [8, 8]}', "sizes", "different items"),
        ('{"models": ["svm"]}', "models", "bow_logreg, char3_logreg"),
        ('{"scale": null}', "scale", "one of logit, probit, linear"),
        ('{"size": 8}', "size", "sizes"),
        ('{"\\ud800": 8}', "?", "sizes"),
        ('{"mixtures": [{"A": 0.5, "C": 0.2}]}', "mixtures", "1"),
        ('{"mixtures": [{"A": NaN}]}', "mixtures", "a number from 0 to 1"),
        ("[]", "body", "JSON object"),
        ("{'a': 1}", "body", "not valid JSON"),
        (b"\xff\xfe\xfd", "body", "not valid JSON"),
        pytest.param("[" * 30_000, "body", "not valid JSON", id="deep"),
        pytest.param('{"seed": ' + "9" * 9000 + "}", "body", "not valid JSON", id="long"),
    ],
)
def test_bad_settings_get_a_422_that_names_the_setting_and_what_is_allowed(
    http, route, body, setting, allowed
):
    errors = refused(http, "line", body, route)
    assert list(errors) == [setting]
    assert allowed in errors[setting]


@pytest.mark.parametrize("experiment", LABS)
def test_every_setting_refuses_every_wrong_kind_of_value(http, experiment):
    names = list(LABS[experiment].settings.model_fields)
    for wrong in ("NaN", "-1e99", '{"x": []}', "[[]]", "[]", '"\\ud800"'):
        body = "{" + ",".join(f'"{name}": {wrong}' for name in names) + "}"
        assert set(refused(http, experiment, body)) == set(names), wrong


def test_too_costly_a_run_names_the_settings_that_made_it_so(http):
    errors = refused(http, "adversarial", '{"repeats": 20, "updates": 3000, "seed": 1}')
    assert set(errors) == {"repeats", "updates"}
    assert "the limit is" in errors["repeats"]


def test_errors_follow_the_language(http):
    errors = refused(http, "line", '{"repeats": 0}', params={"lang": "zh"})
    assert "整数" in errors["repeats"]


@pytest.mark.parametrize("wait", ["-1", "61", "nan", "soon"])
def test_wait_is_checked(http, wait):
    assert list(refused(http, "line", "{}", params={"wait": wait})) == ["wait"]


@pytest.mark.parametrize("declared", [True, False])
def test_a_large_body_is_a_413_that_states_the_limit(http, declared):
    body = b" " * 70_000
    answer = http.post("/api/v1/experiments/line/runs", content=body if declared else iter([body]))
    assert answer.status_code == answer.json()["status"] == 413
    assert "65,536 bytes" in answer.json()["detail"]


def test_an_unknown_experiment_lists_the_known_ones(http):
    answer = http.post("/api/v1/experiments/lines/runs", json={})
    assert answer.status_code == 404
    assert "sample-size" in answer.json()["detail"]


def test_a_person_gets_an_error_page_and_a_script_a_problem(http):
    page = http.get("/lab/<b>x", headers={"accept": "text/html"})
    assert (page.status_code, page.headers["content-type"]) == (404, "text/html; charset=utf-8")
    assert "&lt;b&gt;x" in page.text
    assert http.get("/nothing").json()["status"] == 404
    assert http.put("/api/v1/experiments").json()["status"] == 405
