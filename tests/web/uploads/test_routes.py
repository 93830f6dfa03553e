import pytest

from shiftlab.data.tables import MAX_BYTES
from tests.application import application

URL = "/api/v1/datasets"
MODELS = "Results\nModel;ID accuracy;OOD accuracy\n<b>A</b>;76,1;63,2\nB;81,2%;70\n;50;40\n"


def post(http, body, kind="accuracies", **query):
    return http.post(URL, params={"kind": kind, **query}, content=body)


def problem(response, status):
    assert response.status_code == status
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()


def test_an_upload_is_described_the_same_when_new_when_known_and_by_its_id(http):
    first = post(http, MODELS, filename="结果.csv")
    again = post(http, MODELS, filename="结果.csv")
    id = first.json()["id"]
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json()
    assert first.json() | {"owner_key": None} == http.get(f"{URL}/{id}").json()
    assert first.json() == {
        "id": id,
        "share_rows": False,
        "owned": True,
        "owner_key": http.cookies["shiftlab_owner"],
        "kind": "accuracies",
        "filename": "结果.csv",
        "encoding": "utf-8",
        "row_count": 2,
        "features": [],
        "columns": ["Model", "ID accuracy", "OOD accuracy"],
        "roles": {
            "name_column": "Model",
            "id_column": "ID accuracy",
            "ood_column": "OOD accuracy",
            "group_column": None,
        },
        "preview": [
            {"Model": "<b>A</b>", "ID accuracy": 0.761, "OOD accuracy": 0.632},
            {"Model": "B", "ID accuracy": 0.812, "OOD accuracy": 0.7},
        ],
        "shape": {
            "format": "csv",
            "files": [],
            "sheets": [],
            "sheet": None,
            "header": True,
            "columns": ["Model", "ID accuracy", "OOD accuracy"],
            "joined": {},
            "shifts": [],
            "shift": None,
        },
        "units": {"ID accuracy": "percent", "OOD accuracy": "percent"},
        "unlabelled": {},
        "warnings": ["Row 5 was left out: no name."],
        "unusable": None,
    }
    assert http.get(f"{URL}/{id}?lang=zh").json()["warnings"] == ["第 5 行未被采用：没有名称。"]


def test_open_questions_come_with_their_candidates_and_answering_them_stores_the_table(http):
    body = "意见,结论,店铺\n很好吃,好,甲\n太咸了,差,甲\n还不错,好,乙\n上菜慢,差,乙\n".encode("gbk")
    refusal = problem(post(http, body, "texts", lang="zh"), 422)
    assert refusal["columns"] == ["意见", "结论", "店铺"]
    assert [error["setting"] for error in refusal["errors"]] == ["label_column", "source_column"]
    assert refusal["questions"][0] == {
        "setting": "label_column",
        "question": "哪一列是标签？",
        "candidates": ["结论", "店铺"],
    }
    assert "_column" not in refusal["detail"] + post(http, body, "texts").json()["detail"]
    mended = post(http, body, "texts", label_column="结论", source_column="店铺", encoding="gbk")
    assert mended.json()["preview"][1] == {"意见": "太咸了", "结论": "差", "店铺": "甲"}


def test_a_preview_says_what_would_be_compared_and_stores_nothing(http):
    table = "model,photos,sketches\nA,76.5,24.5\nB,81.5,33.5\n"
    query = {"kind": "accuracies", "id_column": "sketches"}
    preview = http.post(f"{URL}/preview", params=query, content=table).json()
    assert (preview["questions"], preview["comparison"]) == (
        [],
        "2 models, sketches against photos.",
    )
    assert preview["first_rows"][0] == {"model": "A", "photos": "76.5", "sketches": "24.5"}
    assert post(http, table, id_column="sketches").status_code == 201
    assert "is empty" in http.post(f"{URL}/preview", params=query).json()["unusable"]


def test_a_form_holds_one_file_or_several(http):
    parts = [("file", (f"{n}.csv", f"text,label\n{n} 1,a\n{n} 2,b\n")) for n in ("咖啡馆", "inn")]
    several = http.post(URL, params={"kind": "texts"}, files=parts).json()
    assert (several["filename"], several["shape"]["files"]) == (
        "咖啡馆.csv, inn.csv",
        ["咖啡馆", "inn"],
    )
    one = http.post(URL, params={"kind": "accuracies"}, files={"file": ("m.csv", MODELS)})
    assert one.json()["id"] == post(http, MODELS, filename="m.csv").json()["id"]


def test_a_form_that_is_cut_off_or_holds_no_file_is_refused(http):
    parts = [("file", (name, MODELS)) for name in "ab"]
    whole = http.build_request("POST", URL, files=parts)
    headers = {"content-type": whole.headers["content-type"]}
    for body in (whole.read()[:-50], whole.read().replace(b"filename", b"x"), b"other"):
        refusal = http.post(f"{URL}?kind=accuracies", content=body, headers=headers)
        assert "whole files" in problem(refusal, 422)["detail"]


@pytest.mark.parametrize(
    ("query", "setting"),
    [
        ({"kind": "images"}, "kind"),
        ({"encoding": "no\0such"}, "encoding"),
        ({"text_column": "Model"}, "text_column"),
        ({"ood_column": "Sketch"}, "ood_column"),
        ({"id_unit": "permille"}, "id_unit"),
        ({"kind": "texts", "ood_unit": "percent"}, "ood_unit"),
    ],
)
def test_a_bad_option_is_named(http, query, setting):
    assert problem(post(http, MODELS, **query), 422)["errors"][0]["setting"] == setting


@pytest.mark.parametrize(
    ("count", "sources", "cause"),
    [(24, "AB", "“A” with 12 and “B” with 12"), (40, "A", "two or more sources"), (40, "AB", None)],
)
def test_texts_that_the_lab_would_refuse_are_called_unusable(http, count, sources, cause):
    rows = (f"Text {n},{n // 2 % 2},{sources[n % len(sources)]}\n" for n in range(count))
    upload = post(
        http, "text,label,source\n" + "".join(rows), "texts", source_column="source"
    ).json()
    settings = {"dataset": upload["id"], "repeats": 1, "models": ["naive_bayes"]}
    run = http.post("/api/v1/experiments/line/runs", json=settings)
    if cause:
        assert (upload["warnings"], run.status_code) == ([upload["unusable"]], 422)
        assert cause in upload["unusable"]
    else:
        assert (upload["unusable"], run.is_success) == (None, True)


def test_the_rows_of_a_run_can_be_uploaded_again_without_a_warning(http):
    rows = "".join(f"m{n},{50 + 4 * n},{30 + 5 * n + n % 3}\n" for n in range(9))
    first = post(http, "model,id,ood\n" + rows).json()
    path = "/api/v1/experiments/model-table/runs?wait=60"
    run = http.post(path, json={"dataset": first["id"]}).json()
    again = post(http, http.get(f"/api/v1/runs/{run['id']}/rows.csv").content).json()
    assert (again["row_count"], again["warnings"]) == (9, [])
    assert again["preview"][0][again["roles"]["ood_column"]] == 0.3


def test_uploads_are_not_listed_and_an_unknown_id_is_not_found(http):
    problem(http.get(URL), 405)
    for id in ("0" * 32, "imagenet", "uploads.key"):
        assert "no such uploaded table" in problem(http.get(f"{URL}/{id}"), 404)["detail"]


def test_the_size_limit_is_exact_whether_or_not_the_length_is_stated(http):
    rows = "".join(f"{n} {'word ' * 4000},{n % 2},{n % 3}\n" for n in range(1040))
    body = f"text,label,source\n{rows}".encode().ljust(MAX_BYTES)
    assert post(http, body, "texts").json()["row_count"] == 1040
    assert http.post(f"{URL}?kind=texts", files={"file": body}).json()["row_count"] == 1040
    problem(http.post(f"{URL}?kind=texts", files={"file": body + b" "}), 413)
    for larger in (body + b" ", iter([body, b" "])):
        assert "limit of 20 MB" in problem(post(http, larger, "texts"), 413)["detail"]


def test_at_the_quota_a_new_upload_is_refused_and_a_known_one_still_answers(tmp_path):
    with application(tmp_path) as app, app.http() as http:
        id = post(http, MODELS).json()["id"]
    with application(tmp_path, quota_mb=0.0001) as app, app.http() as http:
        assert "shiftlab prune" in problem(post(http, MODELS + "C;1;2\n"), 507)["detail"]
        assert post(http, MODELS).json()["id"] == id
    assert len(list((tmp_path / "uploads").iterdir())) == 1


def test_the_schema_describes_the_body_and_every_option(http):
    operation = http.get("/openapi.json").json()["paths"][URL]["post"]
    assert "application/octet-stream" in operation["requestBody"]["content"]
    names = {parameter["name"] for parameter in operation["parameters"]}
    assert names >= {"kind", "filename", "encoding", "text_column", "group_column"}
