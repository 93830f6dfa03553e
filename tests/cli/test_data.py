import pytest

from shiftlab.data.datasets import Datasets
from tests.application import application, call_command

MODELS = "Net,First,Second\n[bold]A[/x],76.1,63.2\nB,81.2,70\nC,,50\n"


def data(*arguments, **variables):
    return call_command("data", *arguments, **variables)


@pytest.fixture
def models(tmp_path):
    (tmp_path / "models.csv").write_text(MODELS)
    return tmp_path / "models.csv"


def test_fetch_gets_the_named_set_or_both(tmp_path, mirror):
    datasets = Datasets(tmp_path)
    data("fetch", "imagenet", "--data-dir", tmp_path, SHIFTLAB_DATA_MIRROR=mirror)
    assert (datasets.has("imagenet"), datasets.has("real_reviews")) == (True, False)
    done = data("fetch", SHIFTLAB_DATA_DIR=tmp_path, SHIFTLAB_DATA_MIRROR=mirror)
    assert (done.returncode, datasets.has("real_reviews")) == (0, True)
    assert "The pretrained model (24 MB) is not on this server yet" in done.stderr
    assert "`shiftlab data fetch pyodide`" in done.stderr


@pytest.mark.parametrize(
    ("names", "causes"),
    [
        ((), ["timm/results", "sentiment/imdb"]),
        (["pretrained"], ["SHIFTLAB_MODEL_DIR"]),
        (["mnist"], ["imagenet, real_reviews, hospitals, pretrained, pyodide and plotly"]),
    ],
)
def test_a_failed_fetch_says_why_in_one_line(tmp_path, names, causes):
    done = data("fetch", *names, "--data-dir", tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert all(cause in done.stderr for cause in causes)


def test_upload_needs_no_server_and_prints_only_the_id_on_stdout(tmp_path, models):
    options = ["--kind", "accuracies", "--id-column", "second", "--data-dir", tmp_path]
    done = data("upload", models, *options)
    upload = Datasets(tmp_path).describe(done.stdout.removesuffix("\n"))
    assert (upload.filename, upload.roles["id_column"]) == ("models.csv", "Second")
    assert all(part in done.stderr for part in ("[bold]A[/x]", "76.10%", "Row 4 was left out"))


def test_a_file_that_cannot_be_used_gives_its_cause_and_no_id(tmp_path, models):
    done = data("upload", models, "--kind", "texts", "--text-column", "Net", "--data-dir", tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "“Net”, “First”, “Second”. (--label-column)" in done.stderr


def test_open_questions_are_printed_with_the_flags_that_answer_them(tmp_path):
    (tmp_path / "bare.csv").write_text("A,76.1,63.2\nB,81.2,70\n")
    upload = ["upload", tmp_path / "bare.csv", "--kind", "accuracies", "--data-dir", tmp_path]
    done = data(*upload)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Choose from “column 2”, “column 3”. (--id-column)\n" in done.stderr
    assert "add: --no-header --id-column 'column 2'\nThat gives: 2 models" in done.stderr
    assert data(*upload, "--no-header", "--id-column", "column 2").returncode == 0


def test_a_unit_can_be_chosen_and_is_reported(tmp_path):
    (tmp_path / "low.csv").write_text("model,id,ood\nA,76.1,0.4\nB,81.2,0.8\n")
    options = ["--kind", "accuracies", "--ood-unit", "percent", "--data-dir", tmp_path]
    done = data("upload", tmp_path / "low.csv", *options)
    assert all(part in done.stderr for part in ("0.80%", "--ood-unit percent"))


def test_a_server_gives_the_same_id_and_report_as_its_data_folder(tmp_path, models):
    upload = ["upload", models, "--kind", "accuracies", "--group-column", ""]
    upload += ["--id-column", "First"]
    with application(tmp_path / "data", access_key="sesame") as app:
        assert app.command("data", *upload).returncode == 1
        sent = app.command("data", *upload, "--access-key", "sesame")
    stored = data(*upload, "--data-dir", tmp_path / "data")
    assert (sent.returncode, sent.stdout, sent.stderr) == (0, stored.stdout, stored.stderr)


def test_an_upload_beyond_the_quota_is_refused(tmp_path, models):
    options = ["--kind", "accuracies", "--id-column", "First", "--data-dir", tmp_path]
    done = data("upload", models, *options, SHIFTLAB_QUOTA_MB=0.001)
    assert (done.returncode, Datasets(tmp_path).size()) == (1, 0)
    assert "shiftlab prune" in done.stderr
