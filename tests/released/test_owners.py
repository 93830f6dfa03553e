"""The folder `owners`, in the layout that docs/operate/privacy.md gives."""

from shiftlab.data.uploads.owners import Owners
from tests.application import call_command

ID = "0123456789abcdef" * 2
SHA256_OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


def test_a_stored_owner_and_choice_are_read_until_their_upload_is_pruned(tmp_path):
    (folder := tmp_path / "owners" / ID).mkdir(parents=True)
    for name in SHA256_OF_ABC, "shared":
        (folder / name).touch()
    owners = Owners(tmp_path)
    assert (owners.owns(ID, "abc"), owners.owns(ID, "abd")) == (True, False)
    assert owners.is_shared(ID)
    assert call_command("prune", "--data-dir", tmp_path).returncode == 0
    assert not folder.exists()
