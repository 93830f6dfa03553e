"""Whether a request is the lecturer's: a route asks `is_lecturer`, or needs `lecturer_only`."""

import hmac

from fastapi import Request, Response

from ...data.lecturer_key import new_key
from ...errors import Refusal
from ...i18n import phrase
from .cookies import read_cookie, set_cookie

NOT_LECTURER = phrase(
    "lecturer.needed",
    "Only the lecturer can do this. Open the sign-in link that the server printed when it "
    "started, or send the lecturer's key as a bearer token.",
)


def same_secret(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


def bearer_token(request: Request) -> str:
    scheme, _space, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


class Lecturer:
    """The secrets that show someone to be the lecturer.

    command_key: does the key's job until the server stops, for commands on its data folder.
    ticket: signs in one browser. The server opens a browser with this instead of the key, since
        every user of the machine can read a program's arguments.
    """

    def __init__(self, key: str) -> None:
        self.key, self.command_key, self.ticket = key, new_key(), new_key()
        # The cookie does not hold the key, and its name differs from any other server's.
        digest = hmac.new(key.encode(), b"cookie", "sha256").hexdigest()
        self._cookie_name, self._cookie = f"lecturer_{digest[:8]}", digest[8:]

    def sent(self, request: Request) -> bool:
        token = bearer_token(request)
        return (
            same_secret(token, self.key)
            or same_secret(token, self.command_key)
            or same_secret(read_cookie(request, self._cookie_name), self._cookie)
        )

    def admits(self, offered: str) -> bool:
        """Whether this is the key or the ticket. A ticket is spent by asking."""
        if same_secret(offered, self.ticket):
            self.ticket = new_key()
            return True
        return same_secret(offered, self.key)

    def sign_in(self, request: Request, response: Response) -> None:
        set_cookie(request, response, self._cookie_name, self._cookie)

    def sign_out(self, request: Request, response: Response) -> None:
        set_cookie(request, response, self._cookie_name, "")


def lecturer(request: Request) -> Lecturer:
    found: Lecturer = request.app.state.lecturer
    return found


def is_lecturer(request: Request) -> bool:
    return lecturer(request).sent(request)


async def lecturer_only(request: Request) -> None:
    if not is_lecturer(request):
        raise Refusal(403, NOT_LECTURER())
