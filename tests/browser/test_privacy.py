"""The lecturer's browser, an owner's and a stranger's."""

from playwright.sync_api import expect

from tests.browser.visitor import in_class
from tests.teaching.classroom.hall import upload

LINK = "/lab/line?repeats=1&sizes=20,60&mixture_sizes=60"


def test_a_signed_in_browser_leads_any_class_and_issues_its_secret_link(visit, server, http):
    started = http.post("/api/v1/classes", json={"lesson": upload(http), "mode": "homework"}).json()
    lecturer = visit(in_class(server.sign_in_link))
    assert "token" not in lecturer.page.url
    row = lecturer(f"#classes [data-code='{started['code']}']")
    lecturer.page.once("dialog", lambda dialog: dialog.accept())
    row.get_by_role("button", name="New secret link").click()
    key = row.locator("input").input_value().partition("#")[2]
    place = f"/api/v1/classes/{started['code']}"
    for secret, status in (key, 200), (started["host_key"], 403):
        http.cookies.clear()
        assert http.get(place, headers={"shiftlab-host": secret}).status_code == status

    with lecturer.page.expect_response(f"**{place}/events*") as following:
        row.get_by_role("link").click()
    assert following.value.ok

    lecturer.open(in_class(server.url)).button("Sign out").click()
    expect(lecturer.page.get_by_role("link", name="Sign in as the lecturer")).to_be_visible()
    expect(lecturer("#classes")).to_have_count(0)


def test_a_stranger_is_told_why_the_rows_are_withheld_until_their_owner_shares(visit, origin):
    owner = visit(origin + LINK).until().expect_error("422")
    owner.button("Use your own data…").click()
    expect(owner("#upload")).to_be_visible()
    rows = (f"Order {n} was {'fine,+' if n % 2 else 'poor,-'},{'ab'[n // 200]}" for n in range(400))
    owner.choose_files({"own.csv": "\n".join(["text,label,source", *rows]).encode()})
    owner.use_data()
    expect(owner.until()("#examples")).to_contain_text("Order")
    owner.button("Share").click()
    expect(owner("#share-rows")).to_contain_text("The rows are private")

    stranger = visit(owner("#share-lab").input_value()).until()
    expect(stranger("#withheld")).to_contain_text("rows are private")
    for tab in "data", "probe", "entry":
        expect(stranger(f"#{tab}-tab")).to_be_hidden()
    stranger.button("Share").click()
    expect(stranger("#share-rows")).to_contain_text("Only whoever uploaded")
    expect(stranger("#share-rows input")).to_be_disabled()

    owner("#share-rows input").check()
    expect(owner("#share-rows")).to_contain_text("Everyone who has one of these links")
    stranger.page.reload()
    expect(stranger.until()("#examples")).to_contain_text("Order")
    expect(stranger("#withheld")).to_be_hidden()
