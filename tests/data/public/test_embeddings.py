import time

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.data.public import embeddings
from shiftlab.data.public.embeddings import FILE, EmbeddingStore


def computed_for(store, keys):
    computed = []
    vectors = store.get(keys, lambda key: computed.append(key) or key.encode())
    assert vectors == [key.encode() for key in keys]
    return sorted(computed)


def test_each_key_is_computed_once_among_all_who_share_the_folder(tmp_path):
    assert computed_for(EmbeddingStore(tmp_path), [*"abab"]) == ["a", "b"]
    assert computed_for(EmbeddingStore(tmp_path), [*"cba"]) == ["c"]
    assert (tmp_path / FILE).stat().st_mode & 0o077 == 0


def test_the_oldest_go_at_the_cap(tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "MOST_KEPT", 2)
    store = EmbeddingStore(tmp_path)
    for key in "abc":
        computed_for(store, [key])
    assert computed_for(store, [*"abc"]) == ["a"]


def test_pruning_removes_them_all_unless_it_is_a_dry_run(tmp_path):
    store, long_ago = EmbeddingStore(tmp_path), time.time() - 1e6
    computed_for(store, ["a"])
    Datasets(tmp_path).prune(long_ago, dry_run=True)
    assert computed_for(store, ["a"]) == []
    Datasets(tmp_path).prune(long_ago)
    assert computed_for(store, ["a"]) == ["a"]


@pytest.mark.parametrize("trouble", ["another machine", "no folder", "a damaged file"])
def test_a_worker_that_cannot_use_the_folder_keeps_its_own(tmp_path, trouble):
    (tmp_path / FILE).write_bytes(damaged := b"not a database" * 100)
    store = {
        "another machine": EmbeddingStore(tmp_path, "elsewhere"),
        "no folder": EmbeddingStore(tmp_path / "absent"),
        "a damaged file": EmbeddingStore(tmp_path),
    }[trouble]
    assert [computed_for(store, [trouble]) for _ in range(2)] == [[trouble], []]
    assert (tmp_path / FILE).read_bytes() == damaged
