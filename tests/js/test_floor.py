"""The scripts and style sheets use nothing that iOS 15 or Chrome 100 lacks."""

import re

from tests.api_types import declarations
from tests.js.floor import ROOT, too_new_in_script, too_new_in_style

STATIC = ROOT / "static"


POLYFILLED = {"at", "hasOwn", "structuredClone", "throwIfAborted", "showModal"}


# A browser that lacks one of these shows a page that is a little plainer and works the same.
COSMETIC = {
    *("accent-color", "appearance", "box-decoration-break", "cursor", "font-family", "resize"),
    *("overflow-wrap", "overscroll-behavior", "scroll-behavior", "scrollbar-width", "text-wrap"),
    *("text-decoration", "user-select", ":backdrop", ":focus-visible", ":-moz-progress-bar"),
    ":selection",
}


def by_file(pattern, find, allowed):
    found = {
        path.name: {name for name in find(path.read_text()) if not allowed(name)}
        for path in STATIC.rglob(pattern)
    }
    assert found
    return {name: features for name, features in found.items() if features}


def test_no_script_needs_more_than_the_floor_and_its_polyfills():
    sources = " ".join(path.read_text() for path in [*STATIC.rglob("*.js"), *ROOT.glob("types/*")])
    sources += declarations()
    # The check goes by names, so it would mistake our own objects' keys for the browser's.
    own_keys = set(re.findall(r"[{,;]\s*(\w+)\??: ", sources))
    # Without `inert`, the probe merely takes input while new models are being trained.
    allowed = POLYFILLED | own_keys | {"inert"}

    def too_new(source):
        # A file's ending, as in `/site.zip` or `${name}.zip`, is no member of an object.
        return too_new_in_script(re.sub(r"(/\w+|\})\.\w+`", "`", source))

    assert by_file("*.js", too_new, lambda name: name.split(".")[-1] in allowed) == {}


def test_no_style_sheet_needs_more_than_the_floor():
    assert by_file("*.css", too_new_in_style, lambda name: name.split(": ")[0] in COSMETIC) == {}


def test_the_check_notices_what_is_too_new():
    script = "text.toWellFormed(); AbortSignal.any(all); reportError(e); /(?<=a)b/; list.map(f);"
    expected = {"toWellFormed", "AbortSignal.any", "reportError", "lookbehind"}
    assert too_new_in_script(script) - {"any"} == expected
    style = "a:has(b) { translate: 1px; color: color-mix(in srgb, red, blue); height: 9dvh }"
    expected = {":has", "translate", "color-mix()", "viewport or container unit"}
    assert too_new_in_style(style) == expected
    assert too_new_in_style(f"@supports selector(:has(a)) {{ {style} }}") == set()
