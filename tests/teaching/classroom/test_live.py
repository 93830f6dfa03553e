import json

import pytest

from tests.teaching.classroom.hall import (
    API,
    CHOICE,
    GOAL,
    GUESS,
    REPLAY,
    WRITE,
    accuracy,
    host_of,
    own_run,
    refusal,
    start,
    upload,
)


@pytest.fixture
def host(http):
    return start(http)


def test_answers_are_listed_with_their_marks_and_one_sent_twice_counts_once(http, host):
    assert host.about["join_url"].endswith(f"/join/{host.code}")
    assert host.about["host_url"].endswith(f"#{host.about['host_key']}")
    right, first, second = accuracy(own_run(http)), host.join(), host.join(name="not asked for")
    for student, value in (first, 1), (first, right), (first, right), (second, right - 20):
        assert student.answer(GUESS, value).status_code == 200
    second.answer(CHOICE, 1)
    assert host.sent("student", "step", "value", "correct") == [
        ("Otter 1", GUESS, right, True),
        ("Falcon 2", GUESS, right - 20, False),
        ("Falcon 2", CHOICE, 1, True),
    ]
    assert host.get()["answered"] == [2, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("step", "value", "words"),
    [
        (GUESS, 101, "from 0 to 100"),
        (GUESS, "50", "a number"),
        (CHOICE, True, "a number"),
        (CHOICE, 0.5, "index of an option"),
        (GOAL, {"sizes": [21]}, "stops"),
        (GOAL, {"steps": 10}, "stops"),
        (WRITE, " ", "1 to 1,000"),
        (WRITE, "a" * 1001, "1 to 1,000"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_answer_of_the_wrong_form_is_refused_with_the_right_form(host, step, value, words):
    assert words in refusal(host.join().answer(step, value), 422)
    assert host.sent() == []


@pytest.mark.parametrize("step", [GUESS, GOAL, WRITE])
def test_a_value_that_is_neither_a_number_nor_text_is_refused(http, host, step):
    url, headers = f"{API}/classes/{host.code}/answers/{step}", host.join().headers
    for value in "NaN", "1e999", "null", "[1]", r'"\ud800"':
        refusal(http.put(url, content=f'{{"value": {value}}}', headers=headers), 422)


def test_until_the_reveal_no_reply_holds_the_result_or_another_answer(http, host):
    run, student, other = own_run(http), host.join(), host.join()
    other.answer(GUESS, 12.345)
    with student.listening() as until:
        host.do("PATCH", body={"step": GUESS})
        replies = [
            student.answer(GUESS, 1).json(),
            until(step=GUESS),
            student.get(),
            student.picture(GUESS),
            student.picture(GUESS, sizes=[320]),
            refusal(student.ask("POST", f"/steps/{GUESS}/check"), 409),
            refusal(student.ask("GET", f"/steps/{CHOICE}/picture"), 409),
            host.get(),
            host.picture(GUESS),
        ]
    sent = student.heard[student.heard.index("event: picture") + 1]
    assert replies[3] == replies[4] == json.loads(sent.removeprefix("data: "))
    assert [bar["value"] for bar in replies[3]["picture"]["bars"]] == [100, None]
    page = http.get(f"/join/{host.code}").text
    for secret in run["id"], "12.345", upload(http), "Only ", '"correct"':
        assert secret not in json.dumps(replies) + page
    assert not any(
        word in json.dumps(replies) for word in (f" {accuracy(run)},", f'"{accuracy(run)}%')
    )

    host.do("POST", f"/steps/{GUESS}/reveal")
    assert student.picture(GUESS)["picture"]["bars"][1]["value"] == accuracy(run)
    assert student.do("POST", f"/steps/{GUESS}/check")["answer"] == accuracy(run)
    assert [entry["value"] for entry in host.get()["rounds"][0]] == [1, 12.345]
    assert "cannot change" in refusal(student.answer(GUESS, accuracy(run)), 409)
    assert "cannot change" in refusal(host.join().answer(GUESS, accuracy(run)), 409)
    # An answer whose acknowledgement was lost may be sent again after the reveal.
    assert student.answer(GUESS, 1).status_code == 200


DUMBBELL = """# Joined marks

## Guess

A bar joins the two accuracies.

```step
link: /lab/debias?methods=none&repeats=1&steps=20&hidden=8
number: away = ood_accuracy
series: {shown}
reveal: {hidden}
```

### And after the shift? `guess away`

It is {{away}}.
"""


def test_a_covered_chart_lacks_the_line_that_would_lead_to_the_hidden_mark(http):
    settings = {"methods": ["none"], "repeats": 1, "steps": 20, "hidden": 8}
    run = http.post(f"{API}/experiments/debias/runs?wait=60", json=settings).json()
    traces = http.get(f"{API}/runs/{run['id']}/figures").json()[0]["figure"]["data"]
    shown, *_others, hidden = (trace for trace in traces if "meta" in trace)
    lesson = upload(http, DUMBBELL.format(shown=shown["name"], hidden=hidden["name"]))
    alone = http.get(f"{API}/lessons/{lesson}/steps/1/picture", params={"run": run["id"]}).json()
    assert any("name" not in trace for trace in alone["chart"]["figure"]["data"])

    host = start(http, lesson)
    host.do("PATCH", body={"step": 1})
    figure = host.join().picture(1)["picture"]["chart"]["figure"]
    assert [trace["name"] for trace in figure["data"]] == [shown["name"]]
    assert "range" not in figure["layout"]["xaxis"]
    assert "annotations" not in figure["layout"]


def test_a_step_asked_again_is_covered_again_and_keeps_both_rounds(host):
    student = host.join()
    host.do("PATCH", body={"step": CHOICE})
    student.answer(CHOICE, 0)
    host.do("POST", f"/steps/{CHOICE}/reveal")
    for _click in range(2):
        host.do("POST", f"/steps/{CHOICE}/again")
    assert student.picture(CHOICE)["covered"]
    assert (student.get()["answers"], host.get()["rounds"]) == ([], None)
    assert "asked again" in refusal(student.answer(CHOICE, 1, round=1), 409)
    student.answer(CHOICE, 1, round=2)
    host.do("POST", f"/steps/{CHOICE}/reveal")
    assert [[one["value"] for one in round] for round in host.get()["rounds"]] == [[0], [1]]
    assert host.sent("round", "correct") == [(1, False), (2, True)]
    host.do("POST", f"/steps/{CHOICE}/again")
    student.answer(CHOICE, 1)
    assert "3 times at most" in refusal(host.ask("POST", f"/steps/{CHOICE}/again"), 409)


def test_each_students_best_run_is_a_point_whose_settings_can_be_opened_for_everyone(http, host):
    few, many = own_run(http), own_run(http, [320])
    first, second = host.join(), host.join()
    host.do("PATCH", body={"step": GOAL})
    for value in {}, many["id"], {"sizes": [20]}:
        best = first.answer(GOAL, value).json()["value"]
    assert best == {"sizes": [320]}
    assert "not one of yours" in refusal(second.answer(GOAL, own_run(http, seed=1)["id"]), 422)
    second.answer(GOAL, {"sizes": [20]})
    state = host.get()
    assert state["target"] == {"bound": 70, "unit": "percent"}
    points = [(point["score"], point["correct"]) for point in state["rounds"][0]]
    assert points == [(accuracy(many), True), (accuracy(few), False)]
    host.do("PATCH", body={"show": best})
    assert second.get()["shown"] == {"step": GOAL, "settings": best, "serial": 1}
    assert second.picture(GOAL, **best)["goal"]["correct"]
    [own] = second.get()["answers"]
    assert (own["reached"], own["score"]) == (False, accuracy(few))
    host.do("POST", f"/steps/{GOAL}/again")
    assert [second.get()[part] for part in ("shown", "answers", "earlier")] == [None, [], [own]]


def test_a_try_at_a_later_goal_does_not_tell_its_result(http, host):
    own_run(http)
    told = host.join().answer(GOAL, {}).json()
    assert (told["reached"], told["score"], host.sent("correct")) == (None, None, [(False,)])


def test_those_who_answered_and_left_are_counted_beside_those_who_have_yet_to_answer(host):
    *left, present = (host.join() for _student in range(3))
    host.do("PATCH", body={"step": GUESS})
    for student in left:
        student.answer(GUESS, 50)
    with present.listening():
        state = host.get()
    assert (state["answered"][0], state["expected"]) == (2, 3)


def test_the_head_count_follows_students_who_leave_return_or_open_two_tabs(host):
    first, second = host.join(), host.join()
    with host.listening() as projector:
        projector(joined=2, present=0)
        with second.listening() as phone:
            with first.listening():
                with first.listening():
                    assert host.get()["present"] == 2
                host.do("PATCH", body={"step": CHOICE})
                phone(step=CHOICE)
                assert projector(step=CHOICE)["present"] == 2
            projector(present=1)
            assert [one["present"] for one in host.get("/students")] == [False, True]
            with first.listening():
                assert projector(present=2)["joined"] == 2
        projector(present=0)


def test_joining_twice_with_ones_own_token_gives_the_same_student(http, host):
    student = host.join(token="a" * 32)
    again = http.post(f"{API}/classes/{host.code.lower()}/students", json={"token": "a" * 32})
    assert (again.status_code, again.json()) == (200, student.about)
    # No header could carry this one.
    refusal(http.post(f"{API}/classes/{host.code}/students", json={"token": "é" * 32}), 422)
    host.do("PATCH", body={"locked": True})
    assert "closed" in refusal(http.post(f"{API}/classes/{host.code}/students"), 409)


def test_a_class_is_run_again_without_the_last_ones_students_or_answers(http, host):
    student = host.join()
    student.answer(GUESS, 50)
    host.do("POST", f"/steps/{GUESS}/reveal")
    again = host_of(http, host.do("POST", "/again"))
    assert (again.sent(), again.get()["joined"], len(host.sent())) == ([], 0, 1)
    assert again.join().answer(GUESS, 60).status_code == 200
    student.code = again.code
    refusal(student.ask("GET"), 403)


def test_a_roaming_student_sees_any_step_and_plays_its_replay(http, host):
    student = host.join()
    host.do("PATCH", body={"roam": True})
    run = student.picture(REPLAY)["run"]
    assert student.get(f"/runs/{run}/replays")["charts"]
    assert student.get(f"/runs/{run}/replay", row=0)["steps"][-1] == 60
    refusal(student.ask("GET", f"/runs/{own_run(http, [320])['id']}/replay"), 404)


def test_a_shared_link_is_a_lesson_of_one_step(http):
    run = own_run(http)
    host = start(http, f"http://elsewhere/r/{run['id']}?view.guess=1&view.controls=hidden")
    student = host.join()
    host.do("PATCH", body={"step": 1})
    covered = student.picture(1)["picture"]
    assert (covered["chart"], covered["numbers"]["finding"]) == (None, "")
    student.answer(1, accuracy(run))
    refusal(student.answer(2, 50), 404)
    host.do("POST", "/steps/1/reveal")
    assert student.picture(1)["picture"]["numbers"]["finding"] == run["result"]["findings"][0]
    assert host.sent() == [(1, accuracy(run), True)]

    asking = start(http, "/lab/sample-size?sizes=20&view.question=Why%3F&view.controls=")
    assert asking.join().answer(1, "Because.").status_code == 200
    unknown = http.post(f"{API}/classes", json={"lesson": "nothing", "mode": "live"})
    assert "neither a lesson nor a link" in refusal(unknown, 422)
