import pytest

SMALL = {"repeats": 2, "sizes": [20, 80], "steps": 30}


def start(http, experiment="sample-size", settings=SMALL):
    run = http.post(f"/api/v1/experiments/{experiment}/runs?wait=60", json=settings).json()
    return f"/api/v1/runs/{run['id']}", run["result"]["rows"]


def test_a_replay_is_its_steps_curves_and_frames_in_any_language(http):
    path, rows = start(http)
    answer = http.get(f"{path}/replay?row=1")
    assert answer.headers["content-encoding"] == "gzip"
    assert list(answer.json()) == ["steps", "curves", "frames"]
    assert answer.json()["curves"]["test_accuracy"][-1] == rows[1]["test_accuracy"]
    assert http.get(f"{path}/replay?row=1&lang=zh").content == answer.content


def test_the_offer_names_a_pair_from_one_start_in_the_readers_language(http):
    path = start(http)[0]
    offer = http.get(f"{path}/replays?lang=zh").json()
    first, second = offer["rows"]
    assert offer["starts"][first] == offer["starts"][second]
    assert len(set(offer["starts"])) == 2
    assert "20" in offer["models"][str(first)]
    assert offer["charts"][0]["curves"]["test_accuracy"] == "测试准确率"


@pytest.mark.parametrize("row", ["4", "-1", "one", "1.5", "9" * 30])
def test_a_row_that_the_run_lacks_is_refused_by_name(http, row):
    answer = http.get(f"{start(http)[0]}/replay?row={row}")
    assert answer.status_code == 422
    assert [error["setting"] for error in answer.json()["errors"]] == ["row"]


@pytest.mark.parametrize("route", ["replay?row=0", "replays"])
def test_a_lab_without_replays_says_so(http, route):
    path = start(http, "line", {"repeats": 1, "sizes": [8, 16], "test_size": 400})[0]
    answer = http.get(f"{path}/{route}")
    assert answer.status_code == 409
    assert "line has no training that can be watched" in answer.json()["detail"]


def test_a_diverged_row_says_so(http):
    path, rows = start(http, settings={"repeats": 1, "sizes": [80], "learning_rate": 10})
    assert rows[0]["diverged"]
    answer = http.get(f"{path}/replay?row=0")
    assert answer.status_code == 409
    assert "diverged" in answer.json()["detail"]
    assert http.get(f"{path}/replays").json()["rows"] == [0]
    # A probe reads its input before it looks at the model.
    for question, status in [({}, 409), ({"unheard_of": 1}, 422)]:
        assert http.post(f"{path}/probe", json={"row": 0, "input": question}).status_code == status


def test_the_python_client_fetches_the_row_that_it_is_asked_for(app):
    with app.client() as client:
        run = client.run("sample-size", **SMALL)
        ends = [run.replay(row)["curves"]["test_accuracy"][-1] for row in (0, 3)]
    assert ends == [run.rows[row]["test_accuracy"] for row in (0, 3)]
