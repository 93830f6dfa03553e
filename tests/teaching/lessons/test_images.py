"""A lesson's zip, and its images."""

import io

import pytest
from PIL import Image

from shiftlab.errors import SettingsError
from shiftlab.teaching.lessons import images
from shiftlab.teaching.lessons.images import Album, unzipped, zipped
from tests.teaching.lessons.sample import image, zip_of


def test_a_photograph_is_turned_upright_made_smaller_and_loses_its_cameras_record():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010F: "my camera"})
    album = Album({"照片 1.JPG": image((3200, 100), "JPEG", exif=exif)})
    found = album.image("./%E7%85%A7%E7%89%87%201.jpg", 1)
    [kept] = album.kept.values()
    assert Image.open(io.BytesIO(kept.data)).size == (found.width, found.height) == (50, 1600)
    assert b"my camera" not in kept.data
    # Downloading a lesson and uploading it again costs no quality.
    assert Album(unzipped(zipped("", album.kept))[1]).image("照片 1.JPG", 1) == found


@pytest.mark.parametrize("data", [b"<svg onload='a()'/>", image()[:60], image(format="GIF"), b""])
def test_only_a_whole_png_or_jpeg_is_an_image(data):
    with pytest.raises(SettingsError, match=r"Line 7: “a\.png” is not a PNG or JPEG"):
        Album({"a.png": data}).image("a.png", 7)


def test_the_pixels_of_all_images_count_together(monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 2000)
    album = Album({"a.png": image(), "b.png": image()})
    album.image("a.png", 1)
    with pytest.raises(SettingsError, match="million pixels"):
        album.image("b.png", 2)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"other.md": "# Other"}, "it holds 2"),
        ({"a.png": bytes(17 * 2**20)}, "at most 8 MB"),
        (dict.fromkeys(map(str, range(200)), ""), "at most 200 files"),
    ],
)
def test_a_zip_past_a_limit_is_refused(files, said):
    with pytest.raises(SettingsError, match=said):
        unzipped(zip_of(files=files))
