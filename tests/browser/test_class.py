"""A projector and two phones, on plain http and a server whose access key the phones lack."""

from contextlib import nullcontext

import pytest
from playwright.sync_api import expect

from shiftlab.i18n import _, use_language
from tests.browser.visitor import DIGITS, PHONE, Visitor, in_class
from tests.serving import KEY
from tests.teaching.classroom.hall import GOAL, WITH_BARS, accuracy, own_run, start, upload

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def http(locked):
    with locked.http(headers={"authorization": f"Bearer {KEY}"}) as client:
        yield client


def guess(phone, value):
    phone("#question input[type=range]").fill(str(value))
    phone("#question .guess button").tap()
    expect(phone(".receipt[data-tone=saved]")).to_contain_text(f"{value}%")


def test_a_live_class_from_its_start_to_its_deletion(locked, http, visit):
    """In Chinese. test_class_model.py goes through a live class in English."""
    lang = "zh"

    def say(text, **values):
        with use_language(lang):
            return _(text).format(**values)

    origin, run = in_class(locked.url), own_run(http)
    projector = visit(f"{origin}/lesson/{upload(http, WITH_BARS)}?key={KEY}", locale=lang)
    projector.page.on("dialog", lambda question: question.accept())
    projector(".lesson-bar > .class-open").click()
    projector("#class-form select").select_option("name")
    projector.button(say("Start the class")).click()
    code = projector("#lobby .class-code").inner_text()
    assert "#" not in projector.page.url

    # One student types the code, and the other follows the link in the QR code.
    first, second = visit(f"{origin}/join", locale=lang, **PHONE), visit(locale=lang, **PHONE)
    first("input[name=code]").fill(code.lower())
    first.button(say("Go on")).tap()
    link = projector.page.evaluate("JSON.parse(document.getElementById('page-data').text).join_url")
    second.open(in_class(link))
    for phone, name in (first, "Ada"), (second, MARKUP):
        phone("#door input").fill(name)
        phone.button(say("Join")).tap()
        expect(phone("#lobby h1")).to_have_text(name)
    expect(projector("#lobby .present-count")).to_have_text("2")

    projector.button(say("Begin")).click()
    guess(first, 20)
    guess(second, 30)
    expect(projector("#meter b")).to_have_text("2")
    projector.button(say("Ask again")).click()
    expect(first(".receipt span")).to_contain_text(say("Asked again. What do you think now?"))
    guess(first, accuracy(run))
    for screen in first, projector:
        screen.page.reload()
        expect(screen(".as-bars .held-back b")).to_have_text("?")
    expect(first("#question input")).to_have_value(str(accuracy(run)))
    expect(projector("#meter b")).to_have_text("1")
    expect(projector("#tally > *")).to_have_count(0)
    asked = [request.url for phone in (first, second) for request in phone.requests]
    assert {url.split("/")[5] for url in asked if "/api/" in url} == {"classes"}
    assert run["id"] not in str(asked)

    # A clicker's forward button reveals before it turns.
    projector.page.keyboard.press("PageDown")
    expect(projector(".histogram .result")).to_contain_text(f"{accuracy(run)}%")
    expect(projector(".earlier [data-count]")).to_have_count(2)
    expect(projector(".latest [data-count]")).to_have_count(1)
    expect(first(".verdict.right")).to_be_visible()
    expect(second(".verdict.told")).to_be_visible()
    # The verdict stays about the step's own settings, and a new round begins at them.
    for screen in projector, first:
        screen("#controls button").last.click()
        expect(screen("#subject")).to_be_visible()
    first.button(say("Put it back")).click()
    expect(first(".as-bars b").last).to_have_text(f"{accuracy(run)}%")
    projector.button(say("Ask again")).click()
    expect(first("#question input")).to_be_enabled()
    projector.button(say("Reveal")).click()
    expect(projector(".as-bars b").last).to_have_text(f"{accuracy(run)}%")
    expect(projector("#subject")).to_be_hidden()

    # An answer given without a connection is sent when it returns.
    projector.page.keyboard.press("PageDown")
    first.button("Yes").tap()
    expect(second.until()("h2:visible")).to_have_text("Choose")
    second.expect_error("net::ERR_").page.context.set_offline(True)
    second.button("No").tap()
    expect(second(".receipt")).to_contain_text(say("Not saved yet."))
    # It outlasts its tab, too.
    second.page.evaluate("sessionStorage.clear()")
    second.page.route("**/answers/*", lambda route: route.abort())
    second.page.context.set_offline(False)
    second.page.reload()
    second.page.unroute_all(behavior="wait")
    expect(projector("#meter b")).to_have_text("2")
    projector.button(say("Reveal")).click()
    expect(projector(".votes b")).to_have_text(["50%", "50%"])
    expect(projector(".votes .right p")).to_have_text("✓ Yes")

    projector("#next").click()
    expect(first("h2:visible")).to_have_text("Reach")
    expect(projector.page.get_by_text("Add images.")).to_be_visible()
    # A try that had not got through before a refresh still counts.
    first.until().expect_error("net::ERR_").page.route("**/answers/*", lambda route: route.abort())
    first("#controls button").last.tap()
    first.page.reload()
    first.page.unroute_all(behavior="wait")
    projector(".goal-chart .reached").click()
    expect(first(".verdict.right")).to_contain_text(say("Goal reached"))
    lent = say("Your lecturer opened these settings, so they do not count for you.")
    expect(second(".receipt span")).to_have_text(lent)
    expect(second.until()(".verdict")).to_have_count(0)
    expect(projector(".goal-chart circle")).to_have_count(1)

    projector("#next").click()
    second("#question textarea").fill(MARKUP)
    second.button(say("Send")).tap()
    expect(second(".receipt[data-tone=saved]")).to_be_visible()
    expect(projector("h2:visible")).to_have_text("Explain")
    projector.button(say("Reveal")).click()
    expect(projector(".writings li")).to_have_text([MARKUP])
    projector("#roam").click()
    first("#next").tap()
    expect(first(".replay-transport")).to_be_visible()
    assert not any(screen.scrolls_sideways() for screen in (projector, first, second))

    projector(".lesson-bar .headcount").click()
    expect(projector(".roster th")).to_have_text(["Ada", MARKUP])
    projector.button(say("Remove the name")).last.click()
    expect(second("#standing")).to_have_text(f"{say('Falcon')} 2")
    expect(projector(".roster th").last).to_have_text(f"{say('Falcon')} 2")
    second.expect_error("403")
    projector.button(say("Remove")).last.click()
    expect(second("#ended p")).to_have_text(
        say("The lecturer has removed you from this class, or has given you a new link.")
    )
    projector.page.keyboard.press("Escape")
    projector(".lesson-bar summary").click()
    assert b"\r\nAda,3,3,3," in projector.download(projector("#grades"))
    projector(".lesson-bar summary").click()
    first.expect_error("404")
    projector.expect_error("404")("#delete").click()
    expect(first("#ended p")).to_have_text(
        say("The server does not have this class. It may have been deleted.")
    )


def test_homework_is_answered_on_two_devices_and_followed_by_the_lecturer(locked, http, visit):
    host = start(http, upload(http, WITH_BARS), "homework", ask="number")
    lecturer = visit(in_class(host.about["host_url"]))
    phone = visit(in_class(host.about["join_url"]), **PHONE)
    # The QR code was scanned twice, and both tabs stand at the door.
    tab = Visitor(phone.page.context.new_page()).open(phone.page.url)
    expect(tab("#door")).to_be_visible()
    for screen in phone, tab:
        screen("#door input").fill("007")
        screen.button("Join").tap()
        expect(screen("h2:visible")).to_have_text("Guess")
    tab.page.close()
    expect(lecturer(".roster tbody th")).to_have_text("007")
    assert host.about["host_key"] not in lecturer.page.url + lecturer("body").inner_text()
    guess(phone, 99)
    phone("#question input").fill(str(accuracy(own_run(http))))
    expect(phone(".receipt span")).to_have_text("Not saved yet. Your saved answer is 99%.")
    phone.button("Show the result").click()
    expect(phone(".verdict.right")).to_be_visible()

    # A try counts though its run is never looked at.
    phone("#progress a").nth(GOAL - 1).click()
    phone.until().page.route("**/steps/3/picture?*", lambda route: route.abort())
    phone.expect_error("net::ERR_")("#controls button").last.click()
    phone("#next").dblclick()  # The second click must not press the next step's Next.

    # On a second device the number is refused, and the student's own link is then remembered.
    refused = visit(in_class(host.about["join_url"]), **PHONE).expect_error("409")
    refused("#door input").fill("007")
    refused.button("Join").click()
    expect(refused("#door .error")).to_contain_text("joined already")
    refused.open(in_class(phone("#own-link").input_value()))
    expect(refused(".verdict.right")).to_be_visible()
    laptop = Visitor(refused.page.context.new_page()).open(in_class(host.about["join_url"]))
    refused.page.close()
    laptop("#progress a").nth(GOAL - 1).click()
    expect(laptop(".receipt span")).to_contain_text("you reached the goal")
    expect(laptop("#controls button").last).to_have_attribute("aria-pressed", "true")
    laptop("#progress a").nth(3).click()
    laptop("#question textarea").fill(MARKUP)
    laptop.page.reload()
    expect(laptop("#question textarea")).to_have_value(MARKUP)
    expect(laptop(".receipt span")).to_have_text("Not saved yet.")
    laptop.button("Send").click()
    expect(laptop(".receipt span")).to_have_text("Saved.")
    expect(phone("#question textarea")).to_have_value(MARKUP)
    expect(phone("#standing")).to_have_text("3 of 4 answered")
    expect(lecturer(".roster tbody .mark")).to_have_text(["✓", "–", "✓", "Written", "2 / 3"])
    expect(lecturer("#questions ul p")).to_have_text([MARKUP])

    lecturer("#deadline").fill("2001-01-01T00:00")
    lecturer.button("Save").click()
    expect(laptop(".receipt")).to_contain_text("The deadline has passed.")
    expect(laptop("#question textarea")).to_be_disabled()

    # The laptop is the library's, and the next person must not find this student in it.
    laptop.page.on("dialog", lambda question: question.accept())
    laptop(".lesson-bar summary").click()
    laptop.button("Forget me on this device").click()
    expect(laptop("#door-due")).to_contain_text("Was due Jan 1")

    # The phone is lost, and the lecturer lets its student back in.
    phone.expect_error("403")
    lecturer.page.on("dialog", lambda question: question.accept())
    lecturer.button("Let back in").click()
    expect(lecturer("#readmitted-how")).to_contain_text("007 can now join again")
    laptop("#door input").fill("007")
    laptop.button("Join").click()
    expect(laptop("#standing")).to_contain_text("3 of 4 answered")
    expect(phone("#ended")).to_be_visible()


def test_secrets_outlast_an_upgrade_a_server_that_lacks_the_class_and_cleared_storage(
    locked, http, visit
):
    host = start(http, upload(http, WITH_BARS), "homework")
    origin, token = in_class(locked.url), host.join().about["token"]
    visitor = visit(f"{origin}/join").expect_error("404")
    problem = {"status": 404, "detail": "No class has this code."}
    pages = [
        ("student", token, f"{origin}/join/{host.code}/", "#standing"),
        ("host", host.about["host_key"], f"{origin}/host/{host.code}", ".roster tbody th"),
    ]
    for role, secret, url, inside in pages:
        stored = [f"shiftlab class {role} {host.code}", secret]
        visitor.page.evaluate("stored => localStorage.setItem(...stored)", stored)
        expect(visitor.open(url)(inside)).to_be_visible()
        visitor.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        visitor.page.route("**/events?*", lambda route: route.fulfill(status=404, json=problem))
        expect(visitor.open(url)("#ended")).to_be_visible()
        visitor.page.unroute_all(behavior="wait")
        visitor.page.evaluate("sessionStorage.clear()")
        visitor("#ended button").click()
        expect(visitor(inside)).to_be_visible()


@pytest.mark.parametrize("has_key", [True, False])
def test_a_link_in_the_lesson_takes_no_student_out_of_the_class(request, http, visit, has_key):
    with nullcontext(http) if has_key else request.getfixturevalue("server").http() as client:
        source = WITH_BARS.replace("It gets", "[It](/lab/line) gets")
        host = start(client, upload(client, source), "homework")
        link = f"{in_class(host.about['join_url'])}#{host.join().about['token']}"
    phone = visit(link).until()
    targets = phone("#words a").evaluate_all("links => links.map(link => link.target)")
    assert targets == ([] if has_key else ["_blank"])


def test_a_labs_link_starts_a_class_of_one_step(locked, visit):
    lecturer = visit(f"{in_class(locked.url)}{DIGITS}&key={KEY}").until().tool("Share")
    lecturer("#share-options [name=heading]").fill(MARKUP)
    lecturer("#class-fold summary").click()
    lecturer.button("Start the class").click()
    lecturer.button("Begin").click()
    expect(lecturer("h2:visible")).to_have_text(MARKUP)
    lecturer.button("Reveal").click()
    expect(lecturer(".histogram .result")).to_be_visible()
    expect(lecturer("#words [data-number=finding]")).to_be_visible()
    expect(lecturer("#picture .main-svg").first).to_be_visible()
