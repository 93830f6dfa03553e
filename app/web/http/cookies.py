"""Secrets that a browser keeps for the server.

They are cookies that the server sets, because Safari deletes what a script stored after seven days.
Scripts cannot read them, and `Guard` refuses another site's page any request that changes
something. A browser sends a host's cookies to all its ports, so a cookie's name must say what it
opens, such as a class's code. Two servers on one host then leave each other's cookies alone.
"""

from urllib.parse import quote, unquote

from fastapi import Request, Response

# Browsers keep no cookie for longer.
LIFETIME_SECONDS = 400 * 24 * 3600


def read_cookie(request: Request, name: str) -> str:
    """Return the cookie's value, which is empty if the browser has none."""
    return unquote(request.cookies.get(f"shiftlab_{name}", ""))


def set_cookie(request: Request, response: Response, name: str, value: str, path: str = "") -> None:
    """Have the browser keep `value`, or forget the cookie if `value` is empty.

    path: the part of this server that gets the cookie, without the prefix. By default, all of it.
    """
    response.set_cookie(
        f"shiftlab_{name}",
        quote(value, safe=""),
        max_age=LIFETIME_SECONDS if value else 0,
        path=request.scope["root_path"] + path or "/",
        # On plain http, which is how a class reaches a laptop, a secure cookie would be dropped.
        secure=request.scope["scheme"] == "https",
        httponly=True,
        samesite="lax",
    )
