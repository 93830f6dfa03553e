"""A term of 200 students, from the class list to the grades, on a server with an access key.

Two students use phones. The others use the API.
"""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE, in_class
from tests.teaching.classroom.hall import Member, upload
from tests.teaching.courses.lists import CHOICE, NUMBER, QUIZ, WRITE, Taught, plain
from tests.teaching.courses.test_grades import canvas_reads

MARKUP = "<img src=x onerror=alert(1)>"
ADA, LATE = "00007", "00201"


def canvas(count):
    rows = (
        f'"{MARKUP if n == 7 else "Student"}, {n}",{900 + n},{n:05},s{n},Monday,5.00'
        for n in range(1, count + 1)
    )
    header = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (44)\n    Points Possible,,,,,10"
    return {
        "name": "list.csv",
        "mimeType": "text/csv",
        "buffer": "\n".join([header, *rows]).encode(),
    }


@pytest.fixture
def clients(locked):
    with locked.as_lecturer() as lecturer, locked.http() as visitor:
        yield lecturer, visitor


def agreeing(visitor):
    visitor.page.on("dialog", lambda question: question.accept())
    return visitor.expect_error("status of (403|409|422)")


def give_number(phone, number):
    phone("#door input").fill(number)
    phone("#door button").click()


def test_a_term_from_the_list_to_the_imported_file(locked, clients, visit):
    origin = in_class(locked.url)
    lecturer = agreeing(visit(f"{origin}/sign-in?token={locked.lecturer_key}", timezone_id="UTC"))
    lecturer("#courses input").fill("Machine learning")
    lecturer.button("Start a course").click()
    expect(lecturer("#no-list")).to_be_visible()
    lecturer("#roster-file").set_input_files(canvas(200))
    expect(lecturer("#roster-changes")).to_have_text("Students: 200")
    expect(lecturer("#roster [name=id_column]")).to_have_value("SIS User ID")
    lecturer.button("Use this list").click()
    course, lesson = Taught(*clients, lecturer.page.url.split("/")[-2]), upload(clients[0], QUIZ)
    for week in 1, 2, 3:
        lecturer.button("Add a class").click()
        lecturer("#class select").select_option("")
        lecturer("#class [name=address]").fill(lesson)
        lecturer("#class [name=heading]").fill(f"Homework {week}")
        lecturer("#class [name=deadline]").fill(f"2990-01-0{week}T17:00")
        lecturer("#class .primary").click()
        expect(lecturer("#classes > li")).to_have_count(week)
    hosts = [Member(clients[0], one["code"], {}, {}) for one in course.do("GET")["classes"]]
    link = in_class(lecturer("#join-link").input_value())

    # The last ten never come. A third of the rest miss the number, and two write something.
    for n in {*range(1, 191)} - {7}:
        token = course.join(f"{n:05}")
        for host in hosts[: 1 + n % 3]:
            course.student(token, host).answer(NUMBER, 12 + (n % 3 == 0)).raise_for_status()
        if n < 3:
            course.student(token, hosts[0]).answer(WRITE, f"{MARKUP} {n}").raise_for_status()

    phone = agreeing(visit(link, **PHONE))
    give_number(phone, "7")
    expect(phone("#door .error")).to_contain_text("not on the class list")
    give_number(phone, ADA)
    phone("[data-status=open] .button").first.click()
    phone("#question .options button").last.click()
    expect(phone(".receipt[data-tone=saved]")).to_be_visible()

    # She loses the phone. Her second claim is refused and shown, and the lecturer settles it.
    tablet = agreeing(visit(link, locale="zh", **PHONE))
    give_number(tablet, ADA)
    expect(tablet("#door .error")).to_contain_text("已经有人用这个学号加入了")
    lecturer.page.reload()
    lecturer("#claims button").click()
    expect(lecturer("#student h2")).to_have_text(f"{MARKUP}, 7")
    lecturer.button("Let back in").click()
    expect(lecturer("#student .issued")).to_be_visible()
    lecturer("#student .dialog-head button").click()
    expect(phone("#ended")).to_be_visible()
    give_number(tablet, ADA)
    expect(tablet(".classes summary").first).to_have_text("已答 1 / 3")

    # A student enrols after the first deadline, and is given more time.
    hosts[0].do("PATCH", body={"deadline": "2001-01-01T12:00:00Z", "points": {WRITE: 4}})
    lecturer("#roster-file").set_input_files(canvas(201))
    expect(lecturer("#roster-changes")).to_contain_text(f"New: 1 ({LATE})")
    lecturer.button("Use this list").click()
    lecturer("#filter").select_option("idle")
    expect(lecturer("#students tbody tr")).to_have_count(11)
    expect(lecturer("#hardest li").first).to_contain_text("63 of 189 wrong")
    assert lecturer.violations() == []
    lecturer("#students tbody button").last.click()
    lecturer("#student summary").first.click()
    lecturer("#student details[open] input").fill("2990-02-01T12:00")
    lecturer("#student details[open] form button").click()
    expect(lecturer("#student .tag")).to_have_text("Extended")
    lecturer("#student .dialog-head button").click()
    # They come by the class's own link, which also asks whether the number is theirs.
    phone.page.goto(f"{origin}/join/{hosts[0].code}")
    with phone.page.expect_event("dialog", lambda question: LATE in question.message):
        give_number(phone, LATE)
    phone("#question .options button").first.click()
    expect(phone(".receipt[data-tone=saved]")).to_be_visible()

    # An assistant marks the written answers, until the link is withdrawn.
    lecturer(".course-head summary").click()
    lecturer.button("Assistants").click()
    lecturer("#assistant-name").fill("Sam")
    lecturer.button("Make a link").click()
    assistant = agreeing(visit(in_class(lecturer("#invited input").input_value())))
    expect(assistant("#role")).to_have_text("Assistant: Sam")
    assert assistant("#delete, #add-class").count() == 0
    assistant("#classes .primary").click()
    for n, points in (1, "3"), (2, "1.5"):
        expect(assistant("#answer")).to_have_text(f"{MARKUP} {n}")
        assistant("#points").fill(points)
        assistant("#points").press("Enter")
    expect(assistant("#progress")).to_have_text("2 of 2 marked")
    assert assistant.violations() == []
    lecturer.button("Withdraw").click()
    expect(lecturer("#assistant-list li")).to_have_count(0)
    assistant("#steps button").first.click()
    expect(assistant("#closed")).to_be_visible()
    assert "Student, 1" not in assistant.page.content()

    # Ada disputes the mark for her choice.
    lecturer("#assistants .dialog-head button").click()
    lecturer("#filter").select_option("")
    lecturer("#search").fill(ADA)
    lecturer("#students tbody button").click()
    lecturer("#student summary").first.click()
    lecturer("#student details[open] a").nth(CHOICE - 1).click()
    expect(lecturer("#standing")).to_contain_text("Computed: 0 / 1")
    lecturer("#quick button").nth(1).click()
    lecturer("#comment").fill(f"Fair point. {MARKUP}")
    lecturer.button("Save and go on").click()
    expect(lecturer("#paper h3")).to_contain_text(LATE)
    lecturer("#previous").click()
    expect(lecturer("#standing")).to_contain_text("Marked by the lecturer")
    tablet.page.reload()
    expect(tablet("[data-status=closed] blockquote")).to_have_text(f"Fair point. {MARKUP}")
    expect(tablet("[data-status=closed] .score")).to_have_text("0.5 / 6")
    assert not tablet.scrolls_sideways()
    assert tablet.violations() == []
    tablet("[data-status=closed] .questions a").first.click()
    expect(tablet(".given-mark")).to_contain_text("Fair point.")

    lecturer(".course-head a").click()
    points, users = canvas_reads(lecturer.download(lecturer.button("Download the grades (CSV)")))
    assert (points, len(users)) == ({"Homework 1": 6, "Homework 2": 2, "Homework 3": 2}, 201)
    assert [users[900 + n] for n in (1, 2, 3, 7, 200, 201)] == [
        ["4", "1", ""], ["2.5", "1", "1"], ["0", "", ""],
        ["0.5", "", ""], ["", "", ""], ["1", "", ""],
    ]  # fmt: skip

    lecturer(".course-head summary").click()
    lecturer.button("Teach it again").click()
    lecturer("#again [name=heading]").fill("Next year")
    lecturer.button("Make the copy").click()
    expect(lecturer("#course h1")).to_have_text("Next year")
    expect(lecturer("#classes > li").first).to_contain_text("Dec 31, 2001")
    lecturer(".course-head summary").click()
    lecturer.button("Delete the course").click()
    expect(lecturer("#closed p")).to_have_text("This course has been deleted.")


def test_in_a_frame_a_button_opens_a_personal_link_in_a_tab(clients, visit, tmp_path, course_site):
    """The link is to 127.0.0.1, which a browser trusts as it does https."""
    course = Taught.start(*clients, plain([ADA]), "Number")
    link = course.do("POST", "/links.csv").decode().split(",")[-1].strip()
    page = f'<link rel="icon" href="data:,"><iframe src="{link}"></iframe>'
    (tmp_path / "index.html").write_text(page)
    student = visit(locale="en")
    student.allow_origin(link)
    student.open(course_site).within("iframe")
    expect(student("#open")).to_have_attribute("href", link)
    with student.page.context.expect_page() as opened:
        student("#open").click()
    expect(opened.value.locator("#own-number")).to_have_text(f"Student {ADA}")
