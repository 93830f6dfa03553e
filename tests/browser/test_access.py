"""A server with an access key, under a path prefix, and embedded in another site's page."""

import socket
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import DIGITS, LINE, centre, query_of
from tests.serving import serve

KEY = "open+sesame&=%/"


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url = f"http://class.test:{port}/course/labs"
    flags = ["--port", port, "--public-url", url, "--access-key", KEY]
    with serve(tmp_path_factory.mktemp("data"), *flags) as server:
        yield url
        assert "sesame" not in server.log


def sharing(visit, url):
    lecturer = visit(url + "&key=open%2Bsesame%26%3D%25%2F").until()
    lecturer.button("Share").click()
    expect(lecturer("#qr")).to_be_visible()
    return lecturer


def test_the_key_in_a_shared_link_becomes_a_cookie_and_everything_stays_under_the_prefix(
    visit, base
):
    lecturer = sharing(visit, base + DIGITS)
    link = lecturer("#share-lab").input_value()
    assert link.startswith(base + "/lab/sample-size?")
    assert query_of(link)["key"] == KEY
    expect(lecturer("#loopback")).to_have_count(0)
    expect(lecturer("#share")).to_contain_text("hold the server's access key")
    expect(lecturer("#script")).to_contain_text("export SHIFTLAB_ACCESS_KEY=")
    expect(lecturer("#script")).not_to_contain_text("sesame")

    student = visit().expect_error("401").open(base + DIGITS)
    expect(student("main")).to_contain_text("needs its access key")
    assert student.open(link).until().numbers() == lecturer.numbers()
    assert [cookie["name"] for cookie in student.page.context.cookies()] == ["shiftlab_key"]

    student.type("test_flips", "3").until()
    assert student.page.url.startswith(base + "/lab/sample-size?")
    assert student.query == query_of(DIGITS) | {"test_flips": "3"}
    student("#downloads summary").click()
    assert b"test_accuracy" in student.download(student.button("Rows as CSV"))
    student.page.get_by_role("link", name="简体中文").click()
    expect(student("html")).to_have_attribute("lang", "zh-Hans")
    student.until()
    assert all(r.url.startswith(base + "/") for r in student.requests if r.url.startswith("http"))
    assert not any("sesame" in r.headers.get("referer", "") for r in student.requests)


def test_the_refusal_page_takes_the_key_and_goes_on_to_the_page_that_was_asked_for(visit, base):
    phone = {"width": 360, "height": 640}
    student = visit(viewport=phone).expect_error("401").open(base + DIGITS + "&key=last-year")
    box = student.page.get_by_label("Access key")
    expect(student("#wrong-key")).to_contain_text("not this server's key")
    expect(student.button("Open the page")).to_be_in_viewport(ratio=1)

    student.page.get_by_role("link", name="简体中文").click()
    expect(student.page.get_by_label("访问密钥")).to_be_visible()
    student.open(base + DIGITS)
    expect(student("#wrong-key")).to_have_count(0)

    box.fill(f"{KEY} ")  # A phone's keyboard adds a space after a word.
    box.press("Enter")
    student.page.wait_for_load_state()
    assert student.until().query == query_of(DIGITS)
    assert student.open(base + LINE).until().traces()


def test_the_snippet_works_in_another_sites_page_by_sending_the_token(
    visit, base, course_site, tmp_path
):
    lecturer = sharing(visit, base + LINE)
    snippet = lecturer("#share-embed").input_value()
    (tmp_path / "index.html").write_text(f'<!doctype html><link rel="icon" href="data:,">{snippet}')

    student = visit(viewport={"width": 800, "height": 900})
    student.allow_origin(base)
    student.open(course_site).within("iframe").until()

    assert student.traces() == lecturer.traces()
    for part in (".masthead", "#lesson", "#open-share", "#probe"):
        expect(student(part)).to_be_hidden()
    expect(student.field("unseen_share")).to_be_in_viewport()

    steps = student.page.evaluate("history.length")
    assert student.type("unseen_share", "20").until().traces() != lecturer.traces()
    assert student.page.evaluate("history.length") == steps
    whole = query_of(student("#open-whole").get_attribute("href"))
    assert (whole["unseen_share"], whole["key"], "view.embed" in whole) == ("0.2", KEY, False)

    student.page.mouse.click(**centre(student("#lead .trace:has(.point) .point").first))
    expect(student(".answer .card").first).to_be_visible()

    calls = [r for r in student.requests if "/api/" in urlsplit(r.url).path]
    assert {call.headers["authorization"] for call in calls} == {f"Bearer {KEY}"}
    assert student.page.context.cookies() == []
