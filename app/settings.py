"""How a server is set up. Each setting is a flag of ``serve`` and a ``SHIFTLAB_*`` variable."""

import os
import re
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from .errors import ShiftlabError

MEGABYTE = 1_000_000


def _host_pattern(name: str) -> str:
    """Write a host name as a browser would send it, without a port. ``*`` matches anything."""
    if not (match := re.fullmatch(r"([\w*.-]+?|\[[\da-fA-F:]+\])\.?(?::\d+)?", name)):
        raise ValueError(f"give a name such as labs.example.edu or *.example.edu, not {name}")
    return match[1].lower().strip("[]").encode("idna").decode()


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SHIFTLAB_", env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )

    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 4), ge=1, le=64)
    data_dir: Path = Field(default_factory=lambda: user_data_path("shiftlab", appauthor=False))
    data_mirror: str | None = None
    model_dir: Path | None = None
    plugins: Path | None = None
    no_browser: bool = False
    no_warm: bool = False
    public_url: str | None = None
    allowed_host: Annotated[tuple[str, ...], NoDecode] = ()
    access_key: str | None = Field(None, pattern=r"^[!-~]+$", repr=False)
    # This one has no flag, since every user of the machine can read a program's arguments.
    lecturer_key: str | None = Field(None, pattern=r"^[!-~]+$", repr=False)
    scheduler: str | None = None
    cache_mb: float = Field(500, gt=0)
    quota_mb: float = Field(2000, gt=0)

    @field_validator("host")
    @classmethod
    def _plain_host(cls, host: str) -> str:
        return host.lower().strip("[]")

    @field_validator("allowed_host", mode="before")
    @classmethod
    def _host_patterns(cls, given: str | list[str]) -> list[str]:
        """The flag can be repeated, and the flag and the variable both take a list with commas."""
        text = given if isinstance(given, str) else ",".join(given)
        return [_host_pattern(name) for name in text.replace(",", " ").split()]

    @field_validator("lecturer_key")
    @classmethod
    def _not_the_access_key(cls, key: str | None, info: ValidationInfo) -> str | None:
        if key and key == info.data.get("access_key"):
            raise ValueError("it must differ from the access key, which every visitor is given")
        return key

    @field_validator("data_dir", "plugins")
    @classmethod
    def _absolute(cls, folder: Path | None) -> Path | None:
        return folder and folder.expanduser().absolute()

    @field_validator("public_url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and url.isascii()
        if not usable or parts.query or parts.fragment:
            raise ValueError("give an address such as https://example.edu/shiftlab")
        return url.rstrip("/")


def server_settings(**flags: Any) -> ServerSettings:
    """Check the flags. One that is None falls back to its variable and then to its default."""
    try:
        return ServerSettings(**{name: flag for name, flag in flags.items() if flag is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        reason = problem["msg"].removeprefix("Value error, ")
        if name.endswith("_key") and problem["type"] != "value_error":
            reason = "use ASCII letters, digits and punctuation, with no spaces"
        if name == "lecturer_key":
            raise ShiftlabError(f"SHIFTLAB_LECTURER_KEY: {reason}.") from None
        flag = name.replace("_", "-")
        raise ShiftlabError(f"--{flag} (SHIFTLAB_{name.upper()}): {reason}.") from None
