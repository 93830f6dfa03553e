import shutil

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.data.public import pretrained
from shiftlab.errors import Refusal


def refusal_of(datasets):
    with pytest.raises(Refusal) as refusal:
        datasets.fetch("pretrained")
    assert (refusal.value.status, datasets.has("pretrained")) == (503, False)
    return str(refusal.value)


def test_the_model_comes_from_a_named_folder_or_a_mirror_and_then_stays(tmp_path, with_model):
    public = with_model.folder / "public"
    Datasets(tmp_path / "a", model_dir=public / "pretrained").fetch("pretrained")
    Datasets(tmp_path / "b", mirror=str(public)).fetch("pretrained")
    assert Datasets(tmp_path / "a").has("pretrained")
    assert Datasets(tmp_path / "b").content("+pretrained").size == pretrained.FILES[0].size


def test_a_different_file_in_the_named_folder_is_named(tmp_path, with_model):
    copy = shutil.copytree(with_model.folder / "public" / "pretrained", tmp_path / "copy")
    (copy / "tokenizer.json").write_text("{}")
    said = refusal_of(Datasets(tmp_path, model_dir=copy))
    assert "tokenizer.json" in said
    assert "a different file" in said


def test_without_the_hub_the_message_says_what_to_do(tmp_path):
    assert "`shiftlab data fetch pretrained`" in refusal_of(Datasets(tmp_path))


def test_without_the_libraries_the_message_names_the_extra(with_model, monkeypatch):
    monkeypatch.setattr(pretrained, "LIBRARIES", ["an_absent_library"])
    assert "pip install '.[pretrained]'" in refusal_of(with_model)
