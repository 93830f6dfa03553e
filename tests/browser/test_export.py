"""An exported site on a plain static host, under a path, with no Shiftlab server behind it."""

import io
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

import shiftlab
from tests.browser.visitor import PHONE
from tests.teaching.classroom.hall import upload
from tests.teaching.lessons.exercises import LESSON, SECRET
from tests.teaching.lessons.sample import WITH_REPLAY


@pytest.fixture
def host(tmp_path):
    """A folder, and its address."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as static:
        threading.Thread(target=static.serve_forever, args=[0.02]).start()
        yield (
            tmp_path / "my course" / "3",
            f"http://course.test:{static.server_port}/my%20course/3/",
        )
        static.shutdown()


def test_a_downloaded_lesson_asks_checks_charts_and_replays(visit, http, origin, host):
    folder, address = host
    links = "Compare [two sizes](/lab/sample-size).\n\n[Open the lab](/lab/sample-size)."
    source = WITH_REPLAY.replace("Compare two sizes.", links)
    source += "\n## Learnt `ending`\n\n- More images help.\n- Now [try it](/lab/sample-size).\n"
    lecturer = visit(f"{origin}/lesson/{http.post('/api/v1/lessons', content=source).json()['id']}")
    lecturer.until()(".lesson-bar summary").click()
    lecturer.button("Prepare or export").click()
    ZipFile(io.BytesIO(lecturer.download(lecturer.button("Download as a website")))).extractall(
        folder
    )

    student = visit(address).until()
    expect(student(".as-bars b")).to_have_text(["100%", "?"])
    student.button("Just show me").click()
    expect(student("#verdict")).to_contain_text("It is ")
    result = int(student.until()(".as-bars b").last.inner_text().rstrip("%"))
    for guess, words in (result + 5, "Well guessed"), (result - 6, "but it is"):
        student(".lesson-bar summary").click()
        student.button("Clear my answers").click()
        student("#question input").fill(str(guess))
        student.button("Check").click()
        expect(student("#verdict")).to_contain_text(words)
    student.button("Many").click()
    expect(student(".as-bars b").last).not_to_have_text(f"{result}%")
    student.page.reload()
    expect(student.until()("#verdict")).to_contain_text(f"Only {result}%.")
    expect(student("#subject")).to_contain_text("“Images: 20”. The picture now shows “Many”.")
    student.button("Put it back").click()
    expect(student(".as-bars b").last).to_have_text(f"{result}%")

    student("#next").click()
    expect(student("#words section:visible")).to_contain_text("Compare two sizes.")
    expect(student("#words a")).to_have_count(0)
    expect(student("#words")).not_to_contain_text("Open the lab")
    student.button("No").click()
    expect(student("#verdict")).to_contain_text("Not quite. The answer: Yes")
    assert len(student.until().traces("#picture")) == 2

    student("#next").click()
    student(".masthead").get_by_text("简体中文").click()
    student.page.wait_for_url(f"{address}zh.html?step=3")
    student.until().button("320").click()
    expect(student("#verdict")).to_contain_text(re.compile(r"目标达成\s*You got \d\d%"))
    expect(student(".replay:not(.empty, .waiting) .replay-curves svg").first).to_be_visible()
    student("#next").click()
    expect(student("#ending .learnt li:visible")).to_have_text(["More images help."])
    assert student("#ending a:not([href^='?'])").count() == 0
    assert all(request.url.startswith(address) for request in student.requests)


def test_a_link_that_is_cut_short_offers_what_it_has_and_says_what_it_lacks(visit, server, host):
    folder, address = host
    link = (
        "/lab/sample-size?repeats=1&steps=10&sizes=20&view.controls=test_flips,train_shift"
        "&view.title=Week+3&view.question=<b>Why</b>+{not}%3F"
    )
    with shiftlab.Client(server.url) as client:
        site = client.export(link, folder, minutes=0.25)
        flipped = client.run("sample-size", repeats=1, steps=10, sizes=[20], test_flips=2)
    assert 12 < site["runs"] < 24 < site["combinations"]

    student = visit(address, **PHONE).until()
    expect(student("#words section:visible")).to_contain_text("Week 3 <b>Why</b> {not}?")
    slider = student("[data-setting=test_flips] input")
    slider.press("ArrowRight")
    expect(student("#words section:visible")).to_contain_text(flipped.findings[0])
    assert [flipped.rows[0]["test_accuracy"]] in [
        t["y"] for t in student.until().traces("#picture")
    ]

    slider.press("End")
    student("[data-setting=train_shift] button").first.click()
    expect(student("#controls .note")).to_contain_text("This site lacks that combination")
    expect(student("[data-setting=train_shift] [aria-pressed=true]")).to_have_text("0")
    assert not student.until().scrolls_sideways()

    student("#next").click()
    expect(student(".replay:not(.empty, .waiting) .replay-curves svg").first).to_be_visible()


def test_a_site_leaves_an_exercise_out_and_says_so(python_server, visit, http, host):
    folder, address = host
    id = http.post("/api/v1/preparations?wait=60", json={"target": upload(http, LESSON)}).json()[
        "id"
    ]
    with ZipFile(io.BytesIO(http.get(f"/api/v1/preparations/{id}/site.zip").content)) as site:
        site.extractall(folder)
        assert [name for name in site.namelist() if SECRET.encode() in site.read(name)] == []
    student = visit(address).until()
    expect(student("#question")).to_contain_text("this site leaves it out")
    expect(student(".as-bars li > span:first-child")).to_have_text(["FGSM"])
    expect(student(".exercise")).to_have_count(0)
