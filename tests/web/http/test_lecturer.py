import pytest

from shiftlab import ApiError
from shiftlab.data.lecturer_key import lecturer_key
from shiftlab.errors import ShiftlabError
from shiftlab.settings import server_settings
from tests.serving import KEY

PAGE = "/lab/line"


def test_the_key_is_made_once_for_a_folder_unless_one_is_given(tmp_path):
    made = lecturer_key(server_settings(data_dir=tmp_path))
    assert lecturer_key(server_settings(data_dir=tmp_path)) == made
    assert (tmp_path / "lecturer.key").stat().st_mode & 0o077 == 0
    assert lecturer_key(server_settings(data_dir=tmp_path / "other")) != made
    assert lecturer_key(server_settings(data_dir=tmp_path, lecturer_key="mine")) == "mine"


@pytest.mark.parametrize(("key", "reason"), [("a b", "no spaces"), (KEY, "must differ")])
def test_a_key_that_cannot_serve_is_refused(key, reason):
    with pytest.raises(ShiftlabError, match=f"^SHIFTLAB_LECTURER_KEY: .*{reason}"):
        server_settings(lecturer_key=key, access_key=KEY)


def test_the_link_signs_a_browser_in_until_it_signs_out(locked):
    link = f"{locked.url}/sign-in?token={locked.lecturer_key}"
    with locked.http() as http:
        assert http.get("/sign-in").status_code == 200
        assert http.get("/sign-in", params={"token": KEY}).status_code == 403
        answer = http.get(link)
        assert (answer.status_code, answer.headers["location"]) == (303, "/")
        cookie = answer.headers["set-cookie"]
        assert {"HttpOnly", "SameSite=lax", "Max-Age=34560000"} <= set(cookie.split("; "))
        page = http.get(PAGE)
        assert page.status_code == 200
        assert locked.lecturer_key not in cookie + page.text
        http.post("/sign-out")
        assert http.get(PAGE).status_code == 401
        http.post("/sign-in", data={"token": link})
        assert http.get(PAGE).status_code == 200


def test_the_key_lists_and_opens_every_class_and_issues_its_secret_link_anew(locked):
    with locked.client(KEY) as visitor, locked.client(locked.lecturer_key) as lecturer:
        started = visitor.start_class("digits", "homework")
        place = f"/api/v1/classes/{started.code}"
        with locked.http() as http:
            token = http.post(f"{place}/students").json()["token"]
        for refused in visitor.classes, lambda: visitor.reissue_class(started.code):
            with pytest.raises(ApiError, match="Only the lecturer"):
                refused()
        [listed] = lecturer.classes()
        assert (listed["code"], listed["mode"], listed["students"]) == (started.code, "homework", 1)
        with locked.as_lecturer() as http:
            assert http.get(f"{place}/grades.csv").status_code == 200
            as_student = {"shiftlab-student": token}
            assert http.get(f"{place}/grades.csv", headers=as_student).status_code == 403
            assert started.code in http.get("/").text
        with locked.http(headers={"authorization": f"Bearer {KEY}"}) as http:
            assert started.code not in http.get("/").text

        reissued = lecturer.reissue_class(started.code)
        assert len(visitor.open_class(reissued.host_url).students()) == 1
        with pytest.raises(ApiError):
            started.students()
