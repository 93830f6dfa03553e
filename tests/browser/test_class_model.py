"""A lecturer and three students act at random. After each act, the phones, the projector and the
gradebook must all agree with a model of the class, which knows only what each person did.
"""

import csv
import io
import os
import random
import socket
from collections import Counter
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE, Visitor, in_class
from tests.serving import eventually, serve
from tests.teaching.classroom.hall import (
    CHOICE,
    GOAL,
    GUESS,
    WITH_BARS,
    WRITE,
    accuracy,
    own_run,
    start,
    upload,
)

# Set this to try another order of acts.
SEED = int(os.environ.get("CLASS_SEED", "1"))
TITLES = {GUESS: "Guess", CHOICE: "Choose", GOAL: "Reach", WRITE: "Explain"}
OPTIONS, STOPS, BOUND, MOST_ROUNDS = ("No", "Yes"), (20, 320), 70, 3
# Every step gets these acts in a random order. One that cannot be done just then is put off once.
ACTS = {"answer": 7, "reveal": 1, "again": 2, "open_dot": 2, "reload": 1, "drop": 2, "reconnect": 2}
# Each of these befalls one step.
RARE_ACTS = ["restart", "restart", "rejoin", "reopen", "look_back", "look_back"]
# Whether a phone has heard of this round and has nothing left to send, which it need not show.
IS_SETTLED = """([code, index, round]) => {
    const { work } = JSON.parse(sessionStorage.getItem(`shiftlab lesson ${code}`));
    return (work[index].round ?? 1) === round && work.every(({ unsent }) => !unsent?.length);
}"""


@dataclass(eq=False)
class Student:
    """view: while they are offline, the step, round and openness that their phone last showed."""

    name: str
    phone: Visitor
    answers: dict = field(default_factory=dict)
    view: tuple | None = None
    unsent: list = field(default_factory=list)
    refused: set = field(default_factory=set)

    def counted(self, step):
        """The round and value of the answer that counts."""
        rounds = [round for at, round in self.answers if at == step]
        return (max(rounds), self.answers[step, max(rounds)]) if rounds else (None, None)


class Model:
    """scores: the accuracy at each stop. The first is also the result of the guess."""

    def __init__(self, scores):
        self.scores, self.step, self.rounds, self.revealed = scores, GUESS, Counter(), set()
        self.students = []

    def view(self):
        return self.step, self.rounds[self.step] + 1, self.step not in self.revealed

    def entries(self, round=None):
        place = self.step, round or self.view()[1]
        return [one.answers[place] for one in self.students if place in one.answers]

    def receive(self, student, step, round, value):
        earlier = student.answers.get((step, round))
        if value == earlier:
            return
        if round != self.rounds[step] + 1 or step in self.revealed:
            student.refused.add(step)
        elif step != GOAL or earlier is None or self.scores[value] > self.scores[earlier]:
            student.answers[step, round] = value

    def is_right(self, step, value):
        if step == GUESS:
            return abs(value - self.scores[STOPS[0]]) <= 5
        return OPTIONS[value] == "Yes" if step == CHOICE else self.scores[value] >= BOUND

    def in_gradebook(self, student, step):
        """The answer and its point."""
        value = student.counted(step)[1]
        if value is None:
            return "", None if step == WRITE else "0"
        if step == WRITE:
            return value, None
        words = OPTIONS[value] if step == CHOICE else f"sizes={value}" if step == GOAL else value
        return str(words), str(int(self.is_right(step, value)))

    def on_receipt(self, student):
        (step, now, is_open), (round, value) = self.view(), student.counted(self.step)
        if value is None:
            return None if is_open else "You have no saved answer."
        if step == GOAL:
            words = f"{self.scores[value]}% ("
        else:
            said = OPTIONS[value] if step == CHOICE else value
            words = f"{said}%" if step == GUESS else f"“{said}”"
        if round != now:
            return f"Your answer of round {round} counts: {words}"
        if step == GOAL:
            return f"{'reached the goal with' if self.is_right(step, value) else 'best is'} {words}"
        return "Saved." if step == WRITE else f"Saved: {words}"


class Impossible(Exception):
    """The pages do not offer this act just now."""


def only_if(condition):
    if not condition:
        raise Impossible
    return condition


class Hall:
    """Each act changes the real pages and the model alike."""

    def __init__(self, visit, boot, http):
        self.random, self.boot = random.Random(SEED), boot
        self.host = start(http, upload(http, WITH_BARS), ask="name")
        self.model = Model({stop: accuracy(own_run(http, [stop])) for stop in STOPS})
        self.seen = Counter()
        self.join_url = in_class(self.host.about["join_url"])
        self.projector = visit(in_class(self.host.about["host_url"])).expect_error("net::ERR_|503")
        for name in "Ada", "Bo", "Cy":
            self.join(name, visit(self.join_url, **PHONE).expect_error("net::ERR_|403|409|503"))
        self.projector("#begin").click()

    def join(self, name, phone):
        phone("#door input").fill(name)
        phone("#door button").click()
        expect(phone("#door")).to_be_hidden()
        self.model.students.append(Student(name, phone))

    def do(self, act):
        try:
            getattr(self, act)()
        except Impossible:
            return False
        print(f"Step {self.model.step}: {act}")
        self.seen.update([act, (self.model.step, act)])
        self.check()
        return True

    def pick(self, *, online):
        found = [one for one in self.model.students if (one.view is None) == online]
        return self.random.choice(found) if found else None

    def answer(self, student=None):
        student = student or self.random.choice(self.model.students)
        phone, (step, round, is_open) = student.phone, student.view or self.model.view()
        only_if(is_open or step == GOAL)
        if step == GOAL:
            value = self.random.choice(STOPS)
            phone("#controls button").nth(STOPS.index(value)).click()
        elif step == CHOICE:
            value = self.random.randrange(len(OPTIONS))
            phone(".options button").nth(value).click()
        else:
            near = self.model.scores[STOPS[0]] + self.random.randrange(12)
            value = near if step == GUESS else f"Because of {near}"
            phone("#question :is(input, textarea)").fill(str(value))
            phone.button("Send").click()
        if is_open and student.view:
            student.unsent.append((step, round, value))
            expect(phone(".receipt")).to_contain_text("Not saved yet.")
        elif is_open:
            self.model.receive(student, step, round, value)

    def turn(self, step):
        self.projector("#progress a").nth(step - 1).click()
        self.model.step = step

    def look_back(self):
        step = self.model.step
        self.turn(self.random.choice([other for other in TITLES if other != step]))
        self.check()
        self.turn(step)

    def reveal(self):
        only_if(self.model.step not in self.model.revealed)
        self.projector("#reveal").click()
        self.model.revealed.add(self.model.step)

    def again(self):
        model, (step, round, is_open) = self.model, self.model.view()
        only_if(round < MOST_ROUNDS and (model.entries() or not is_open))
        self.projector("#ask-again").click()
        model.rounds[step] += bool(model.entries())
        model.revealed.discard(step)

    def open_dot(self):
        only_if(self.model.step == GOAL and self.model.entries())
        before = self.host.get()["shown"]
        self.projector(".goal-chart circle").last.click()
        eventually(lambda: self.host.get()["shown"] != before)
        [stop] = self.host.get()["shown"]["settings"]["sizes"]
        phones = [one.phone for one in self.model.students if one.view is None]
        for screen in self.projector, *phones:
            expect(screen("#controls [aria-pressed=true]")).to_have_text(str(stop))

    def reload(self):
        for screen in self.projector, self.pick(online=True).phone:
            screen.page.reload()

    def reopen(self):
        """A new tab has nothing but the cookie."""
        student = self.pick(online=True)
        student.phone.page.evaluate("sessionStorage.clear(), localStorage.clear()")
        student.phone.open(self.join_url)

    def drop(self):
        """The student goes on answering without a connection."""
        only_if(not self.pick(online=False))
        student = self.pick(online=True)
        student.phone.page.context.set_offline(True)
        self.answer_offline(student)

    def answer_offline(self, student):
        expect(student.phone("#offline")).to_be_visible()
        student.view = self.model.view()
        with suppress(Impossible):
            self.answer(student)

    def reconnect(self):
        student = only_if(self.pick(online=False))
        student.phone.page.context.set_offline(False)
        if self.random.random() < 0.3:
            student.phone.page.reload()
        self.deliver(student)

    def deliver(self, student):
        for sent in student.unsent:
            self.model.receive(student, *sent)
            self.seen["refused" if sent[0] in student.refused else "delivered"] += 1
        student.view, student.unsent = None, []

    def restart(self):
        student = self.pick(online=True)

        def meanwhile():
            expect(self.projector("#offline")).to_be_visible()
            self.answer_offline(student)

        self.boot(meanwhile)
        self.deliver(student)

    def rejoin(self):
        student = self.pick(online=True)
        [id] = [one["id"] for one in self.host.get("/students") if one["student"] == student.name]
        self.host.do("DELETE", f"/students/{id}")
        self.model.students.remove(student)
        student.phone("#ended button").click()
        self.join(student.name, student.phone)

    def check(self):
        online = [one for one in self.model.students if one.view is None]
        for student in online:
            self.check_phone(student)
        self.check_projector(online)
        grades = self.host.ask("GET", "/grades.csv").content.decode("utf-8-sig")
        rows = list(csv.DictReader(io.StringIO(grades)))
        for row, student in zip(rows, self.model.students, strict=True):
            for step in TITLES:
                stored = row[f"step_{step}_answer"], row.get(f"step_{step}_points")
                assert stored == self.model.in_gradebook(student, step), (student.name, step)

    def check_phone(self, student):
        model, phone = self.model, student.phone
        (step, round, is_open), receipt = model.view(), model.on_receipt(student)
        expect(phone("#offline")).to_be_hidden()
        expect(phone("h2:visible")).to_have_text(TITLES[step])
        eventually(lambda: phone.page.evaluate(IS_SETTLED, [self.host.code, step - 1, round]))
        if receipt:
            expect(phone(".receipt")).to_contain_text(receipt)
        else:
            expect(phone(".receipt:visible").filter(has_text="Saved")).to_have_count(0)
        expect(phone(".receipt").filter(has_text="closed this question")).to_have_count(
            int(not is_open)
        )
        if is_open and (step, round) not in student.answers:
            expect(phone(".receipt").filter(has_text="Asked again")).to_have_count(int(round > 1))
        value = student.answers.get((step, round))
        is_right = step != WRITE and value is not None and model.is_right(step, value)
        if step in (GUESS, CHOICE) and not is_open:
            tone = "told" if value is None else "right" if is_right else "wrong"
            expect(phone(f".verdict.{tone}")).to_be_visible()
        elif not (step == GOAL and is_right):
            expect(phone.until()(".verdict")).to_have_count(0)
        for refused in student.refused:
            expect(phone("#unsaved")).to_contain_text(f"for step {refused} was not saved")
        if student.refused:
            phone("#unsaved button").click()
            student.refused.clear()
        expect(phone("#unsaved")).to_be_hidden()

    def check_projector(self, online):
        model, projector = self.model, self.projector
        (step, round, is_open), entries = model.view(), model.entries()
        count = sum(one in online or (step, round) in one.answers for one in model.students)
        expect(projector("#offline")).to_be_hidden()
        expect(projector("h2:visible")).to_have_text(TITLES[step])
        expect(projector(".lesson-bar .present-count")).to_have_text(str(len(online)))
        later = f" · Round {round}" if round > 1 else ""
        expect(projector("#meter")).to_have_text(f"{len(entries)} of {count} have answered{later}")
        expect(projector("#reveal")).to_be_visible(visible=is_open)
        if step == GOAL and (entries or any(map(model.entries, range(1, round)))):
            reached = sum(model.is_right(step, value) for value in entries)
            expect(projector(".goal-chart .summary")).to_contain_text(f"{reached} of {count} have")
        elif is_open or step == GOAL:
            expect(projector("#tally > *")).to_have_count(0)
        elif step == GUESS:
            expect(projector(".histogram .latest p")).to_contain_text(f"answers: {len(entries)}")
            for result in ".histogram .result", ".as-bars .guessed b":
                expect(projector(result)).to_contain_text(f"{model.scores[STOPS[0]]}%")
        elif step == CHOICE:
            votes = [str(entries.count(option)) for option in range(len(OPTIONS))]
            expect(projector(".vote.latest .count")).to_have_text(votes)
        else:
            expect(projector(".writings .latest")).to_have_text(entries)


@pytest.fixture
def boot(tmp_path):
    """Starts the server, or stops it, calls `meanwhile` and starts it again at the same address."""
    with closing(socket.socket()) as held, ExitStack() as running:
        # A socket that is bound and does not listen keeps other tests off the port.
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))

        def boot(meanwhile=lambda: None):
            running.close()
            meanwhile()
            flags = "--port", held.getsockname()[1], "--allowed-host", "class.test"
            return running.enter_context(serve(tmp_path, *flags))

        yield boot


def test_after_any_acts_each_phone_the_projector_and_the_gradebook_agree(boot, visit):
    with boot().http() as http:
        hall = Hall(visit, boot, http)
        acts = {step: list(Counter(ACTS).elements()) for step in TITLES}
        for act in RARE_ACTS:
            acts[hall.random.choice(list(TITLES))].append(act)
        for step, shuffled in acts.items():
            hall.turn(step)
            hall.check()
            hall.random.shuffle(shuffled)
            put_off = [act for act in shuffled if not hall.do(act)]
            for act in put_off:
                hall.do(act)
        hall.do("reconnect")
    if "CLASS_SEED" not in os.environ:
        assert set(hall.seen) >= {*ACTS, *RARE_ACTS, "refused", "delivered", (GOAL, "again")}
