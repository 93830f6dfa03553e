"""Talking to a Shiftlab server from Python."""

import json
import os
import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self

import httpx

from ..data.bundles import Paths, bundled
from ..errors import ApiError, RunFailed, Unreachable
from ..outgoing import CertificateFailure, Connection, ProxyFailure
from ..teaching.publishing.site_folder import check_site_folder, unpack_site
from .classroom import Class, as_deadline
from .course import Course
from .results import Grid, Run, Sweep

OnProgress = Callable[[int, int], None]

DEFAULT_URL = "http://127.0.0.1:8000"


def _json_value(value: Any) -> Any:
    """Convert the ranges and NumPy values that notebooks use into values that JSON can hold."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    if callable(value):
        raise TypeError("A server runs no code that it is sent. Give a function to shiftlab.run.")
    raise TypeError(f"A setting cannot be a {type(value).__name__}.")


class Client:
    """A connection to the server at `url`.

    key: the lecturer's key or the server's access key; by default ``SHIFTLAB_LECTURER_KEY``, or
        else ``SHIFTLAB_ACCESS_KEY``.
    lang: "en" or "zh", for findings, charts and errors.
    owner_key: opens the rows of your uploads; by default ``SHIFTLAB_OWNER_KEY``. Without one, the
        first upload brings one, which the client keeps.
    """

    def __init__(
        self,
        url: str = DEFAULT_URL,
        key: str | None = None,
        *,
        lang: str = "en",
        owner_key: str | None = None,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        self.url = url.rstrip("/")
        headers = {"Shiftlab-Client": secrets.token_hex(8), "Accept-Language": lang}
        if key := key or os.getenv("SHIFTLAB_LECTURER_KEY") or os.getenv("SHIFTLAB_ACCESS_KEY"):
            headers["Authorization"] = f"Bearer {key}"
        self.owner_key = owner_key or os.getenv("SHIFTLAB_OWNER_KEY")
        self._headers = headers
        self._transport = transport
        self._http: httpx.Client | None = None
        self._is_closed = False

    def _connection(self) -> AbstractContextManager[httpx.Client]:
        """A client that has been closed connects anew for each request."""
        options: dict[str, Any] = {"base_url": f"{self.url}/api/v1", "headers": self._headers}
        options |= {"timeout": 120, "transport": self._transport}
        if self._is_closed:
            return Connection(self.url, **options)
        self._http = self._http or Connection(self.url, **options)
        return nullcontext(self._http)

    def close(self) -> None:
        """Close the connections. Runs stay usable: their figures and probes connect again."""
        self._is_closed = True
        if self._http:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def experiments(self) -> list[dict[str, Any]]:
        """List each experiment's id, title, schema, defaults and presets."""
        return list(self._request("GET", "/experiments").json())

    def experiment(self, id: str) -> dict[str, Any]:
        """Return one entry of `experiments`."""
        return dict(self._request("GET", f"/experiments/{id}").json())

    def resolve(self, experiment: str, /, **settings: Any) -> dict[str, Any]:
        """Return every setting with its default, the choices and the cost, without training."""
        return dict(self._request("POST", f"/experiments/{experiment}/resolve", settings).json())

    def run(
        self,
        experiment: str,
        /,
        *,
        progress: OnProgress | None = None,
        timeout: float | None = None,
        **settings: Any,
    ) -> Run:
        """Run an experiment and wait for it.

        progress: called with (rows done, rows in all) about twice a second.
        timeout: seconds after which to give up with `TimeoutError`; by default, never.
        """
        return self._run(experiment, settings, progress, _deadline(timeout))

    def sweep(
        self,
        experiment: str,
        setting: str,
        values: Iterable[Any],
        /,
        *,
        progress: OnProgress | None = None,
        timeout: float | None = None,
        **settings: Any,
    ) -> Sweep:
        """Run the grid of one setting."""
        grid = self.grid(
            experiment, {setting: values}, progress=progress, timeout=timeout, **settings
        )
        return Sweep(grid.settings, grid.runs, grid.score, self._request)

    def grid(
        self,
        experiment: str,
        vary: Mapping[str, Iterable[Any]],
        /,
        *,
        progress: OnProgress | None = None,
        timeout: float | None = None,
        **settings: Any,
    ) -> Grid:
        """Run once for each combination of the values of one or two settings of any kind.

        A bad value, or too costly a grid, is refused before anything has been trained.
        """
        deadline = _deadline(timeout)
        values = {
            name: some if isinstance(some, str) or not isinstance(some, Iterable) else list(some)
            for name, some in vary.items()
        }
        asked = {"vary": values, "settings": settings}
        planned = self._request("POST", f"/experiments/{experiment}/grid", asked).json()["runs"]
        runs: list[Run] = []

        def report(done: int, _total: int) -> None:
            if progress:
                before = sum(one["rows"] for one in planned[: len(runs)])
                total = sum(one["rows"] for one in planned)
                progress(min(before + done, total), total)

        # One run fills the workers, and the server drops those that nobody asks about for long.
        for one in planned:
            runs.append(self._run(experiment, one["settings"], progress and report, deadline))
        return Grid(list(vary), runs, "", self._request)

    def get(self, id: str, *, timeout: float | None = None) -> Run:
        """Return the run with this id, once it is finished."""
        document = self._request("GET", f"/runs/{id}").json()
        return self._finish(document, None, _deadline(timeout))

    def entry(self, id: str) -> dict[str, Any]:
        """Return an entry by its id, as `Run.evaluate` gave it."""
        return dict(self._request("GET", f"/entries/{id}").json())

    def upload(
        self,
        path: Paths,
        kind: Literal["texts", "accuracies", "features"],
        **options: str | bool | Sequence[str],
    ) -> dict[str, Any]:
        """Upload a table; its ``id`` is a `dataset`. Options are the route's query parameters.

        path: a file, or a list or a folder of files, one for each source or test set.
        A file that can be read in several ways raises `ApiError`, which names the options to add.
        """
        filename, data = bundled(path)
        query = {"kind": kind, "filename": filename, **options}
        try:
            dataset = dict(self._request("POST", "/datasets", data, query).json())
        except ApiError as error:
            if not error.problem.get("questions"):
                raise
            raise ApiError(error.problem | {"detail": _with_answers(error.problem)}) from None
        # It is left out of the answer, which a notebook would print and save.
        self.owner_key = dataset.pop("owner_key", None)
        return dataset

    def share_rows(self, id: str, shared: bool = True) -> None:
        """Let everyone who has a link read the rows of your upload, or make them private again."""
        self._request("PATCH", f"/datasets/{id}", {"share_rows": shared})

    def estimate(
        self, target: str | os.PathLike[str], *, minutes: float | None = None
    ) -> dict[str, Any]:
        """Return what `prepare` would compute, and its cost, without training."""
        asked = self._target(target, minutes)
        return dict(self._request("POST", "/preparations/estimate", asked).json())

    def prepare(
        self,
        target: str | os.PathLike[str],
        *,
        minutes: float | None = None,
        progress: OnProgress | None = None,
    ) -> dict[str, Any]:
        """Compute the runs that a class can reach from a lesson or a link, and wait for them.

        target: a lesson's id or address, the path of its file, or a /lab/ or /r/ link.
        minutes: the most estimated time on one core to spend, nearest settings first.
        progress: called with (runs done, runs in all) about twice a second.
        """
        state = self._request("POST", "/preparations", self._target(target, minutes)).json()
        while True:
            if progress:
                progress(state["done"], state["runs"])
            if state["status"] == "done":
                return dict(state)
            if state["status"] != "running":
                stopped = {"detail": "The preparation was stopped. Start it again to carry on."}
                raise RunFailed(state["error"] if state["status"] == "failed" else stopped)
            query = {"wait": 0.5 if progress else 20}
            state = self._request("GET", f"/preparations/{state['id']}", query=query).json()

    def export(
        self,
        target: str | os.PathLike[str],
        folder: str | os.PathLike[str],
        *,
        minutes: float | None = None,
        progress: OnProgress | None = None,
    ) -> dict[str, Any]:
        """Do as `prepare` does, and write a static site of the runs into `folder`.

        The folder must be new, empty or an earlier export. Returns ``{runs, combinations}``: how
        many runs the site holds, and how many its controls could reach.
        """
        folder = Path(folder)
        check_site_folder(folder)
        prepared = self.prepare(target, minutes=minutes, progress=progress)
        archive = self._request("GET", f"/preparations/{prepared['id']}/site.zip").content
        about = unpack_site(archive, folder)
        return {name: about[name] for name in ("runs", "combinations")}

    def start_class(
        self,
        lesson: str | os.PathLike[str],
        mode: Literal["live", "homework"] = "live",
        *,
        ask: Literal["nothing", "name", "number"] = "nothing",
        deadline: datetime | str | None = None,
        opens: datetime | str | None = None,
        course: Course | str | None = None,
        title: str | None = None,
    ) -> Class:
        """Start a class. Without the lecturer's key, only its `host_url` leads back to it.

        lesson: a lesson's id or address, the path of its file, or a /lab/ or /r/ link.
        ask: what a student types to join.
        deadline, opens: a time without a zone is in this computer's.
        course: a course or its id. Only its students can then join.
        title: in a course, the heading of the class's grades; by default, the lesson's title.
        """
        asked = {"mode": mode, "ask": ask, "deadline": as_deadline(deadline)}
        asked |= {"opens": as_deadline(opens), "title": title}
        asked["course"] = course.id if isinstance(course, Course) else course
        asked["lesson"] = self._target(lesson, None)["target"]
        return Class(**self._request("POST", "/classes", asked).json(), _request=self._request)

    def open_class(self, host_url: str) -> Class:
        """Return the class that this secret link leads to."""
        return Class.at(host_url, self._request)

    def classes(self) -> list[dict[str, Any]]:
        """List ``{code, title, mode, students, changed, join_url, course}``, for the lecturer."""
        return list(self._request("GET", "/classes").json())

    def reissue_class(self, code: str) -> Class:
        """Return the class with a new secret link, ending the old one. Needs the lecturer's key."""
        issued = self._request("POST", f"/classes/{code}/host-key").json()
        return Class(**issued, _request=self._request)

    def create_course(self, title: str) -> Course:
        """Start a course. All that has to do with courses needs the lecturer's key."""
        started = self._request("POST", "/courses", {"title": title}).json()
        return Course(**started, _request=self._request)

    def open_course(self, id: str) -> Course:
        """Return the course with this id."""
        found = self._request("GET", f"/courses/{id}").json()
        return Course(found["id"], found["join_url"], self._request)

    def courses(self) -> list[dict[str, Any]]:
        """List ``{id, title, students, classes, join_url}`` for each course."""
        return list(self._request("GET", "/courses").json())

    def _target(self, target: str | os.PathLike[str], minutes: float | None) -> dict[str, Any]:
        """A lesson's file is uploaded first, which changes nothing if the server has it."""
        is_file = not isinstance(target, str) or (
            target.endswith((".md", ".zip")) and "?" not in target
        )
        if is_file:
            target = self._request("POST", "/lessons", Path(target).read_bytes()).json()["id"]
        return {"target": target} | ({} if minutes is None else {"minutes": minutes})

    def _run(
        self,
        experiment: str,
        settings: dict[str, Any],
        progress: OnProgress | None,
        deadline: float,
    ) -> Run:
        path = f"/experiments/{experiment}/runs"
        run = self._request("POST", path, settings, deadline=deadline).json()
        try:
            return self._finish(run, progress, deadline)
        except BaseException:
            with suppress(ApiError, Unreachable):
                self._request("DELETE", f"/runs/{run['id']}")
            raise

    def _finish(self, run: dict[str, Any], progress: OnProgress | None, deadline: float) -> Run:
        while True:
            if progress:
                progress(run["progress"]["done"], run["progress"]["total"])
            if run["status"] == "done":
                return Run.of(run, self._request)
            if run["status"] in ("failed", "cancelled"):
                raise RunFailed(run["error"] or {"detail": "The run was cancelled."})
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError(f"Run {run['id']} did not finish in time.")
            query = {"wait": min(left, 0.5 if progress else 20)}
            run = self._request("GET", f"/runs/{run['id']}", query=query).json()

    def _encoded(self, path: str, body: Mapping[str, Any]) -> bytes:
        return json.dumps(body, default=_json_value).encode()

    def _request(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | bytes | None = None,
        query: Mapping[str, Any] | None = None,
        deadline: float = float("inf"),
        headers: Mapping[str, str] | None = None,
    ) -> httpx.Response:
        """Send a request. While the server is busy, wait as its Retry-After says and try again."""
        headers = dict(headers or {})
        if self.owner_key:
            headers["Shiftlab-Owner"] = self.owner_key
        if isinstance(body, Mapping):
            body = self._encoded(path, body)
            headers["Content-Type"] = "application/json"
        while True:
            try:
                with self._connection() as http:
                    response = http.request(
                        method, path, content=body, params=query, headers=headers
                    )
            except httpx.InvalidURL as error:
                raise Unreachable(f"{self.url} is not a server's address: {error}") from None
            except (ProxyFailure, CertificateFailure) as error:
                raise Unreachable(f"{self.url} cannot be reached. {error}") from error
            except httpx.TransportError as error:
                raise Unreachable(f"No Shiftlab server answers at {self.url}: {error}") from error
            pause = response.headers.get("retry-after", "")
            if response.status_code not in (429, 503) or not pause.isdigit():
                break
            if time.monotonic() + int(pause) > deadline:
                raise TimeoutError(_problem(response)["detail"])
            time.sleep(int(pause))
        if not response.is_success:
            raise ApiError(_problem(response))
        return response


def _deadline(timeout: float | None) -> float:
    return float("inf") if timeout is None else time.monotonic() + timeout


def _with_answers(problem: Mapping[str, Any]) -> str:
    """An upload's open questions, and the keyword arguments that give their likeliest answers."""
    answers = {one["setting"]: one["candidates"][0] for one in problem["questions"]}
    if "header" in answers:
        answers["header"] = answers["header"] == "true"
    lines = [f"{one['message']} ({one['setting']})" for one in problem["errors"]]
    arguments = ", ".join(f"{name}={value!r}" for name, value in answers.items())
    lines.append(f"For the likeliest answers, add: {arguments}")
    if problem["comparison"]:
        lines.append(f"That gives: {problem['comparison']}")
    return "\n".join(lines)


def _problem(response: httpx.Response) -> dict[str, Any]:
    if response.headers.get("content-type") == "application/problem+json":
        return dict(response.json())
    detail = f"{response.url.host} answered {response.status_code} {response.reason_phrase}."
    return {"status": response.status_code, "detail": detail}
