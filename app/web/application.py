"""Assembling the FastAPI application from its routes, its store and its workers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import cache
from importlib.metadata import version

from fastapi import APIRouter, FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ..data.lecturer_key import lecturer_key
from ..data.uploads.owners import Owners
from ..engine.plugins.loading import Loaded, Plugins, load_for
from ..engine.runs.service import Runs
from ..engine.storage.pruning import set_reserve_aside
from ..engine.storage.storage import Storage
from ..engine.workers.local_pool import LocalPool
from ..engine.workers.own_pool import Caller, OwnPool
from ..engine.workers.pool import Pool
from ..kernels import backend
from ..labs.registry import LABS
from ..settings import ServerSettings
from ..teaching.classroom.service import Classroom
from ..teaching.classroom.store import ClassStore
from ..teaching.lessons.store import LessonStore
from . import home_page, reference, sandbox
from .classroom import cookies as class_cookies
from .classroom import ending_routes as class_ending_routes
from .classroom import entry_routes as class_entry_routes
from .classroom import exercise_routes as class_exercise_routes
from .classroom import list_routes as class_list_routes
from .classroom import mark_routes as class_mark_routes
from .classroom import pages as class_pages
from .classroom import routes as class_routes
from .classroom import student_routes as class_student_routes
from .courses import cookies as course_cookies
from .courses import pages as course_pages
from .courses import roster_routes
from .courses import routes as course_routes
from .courses import student_routes as course_student_routes
from .exports import report_routes, take_away_routes
from .grids import routes as grid_routes
from .grids import sweep_routes
from .http import assets, libraries, openapi, problems, sign_in
from .http.bodies import BodyCache
from .http.guard import Guard
from .http.lecturer import Lecturer
from .http.lookups import runs
from .http.schemas import Health
from .http.traffic import Traffic
from .labs import pages, share
from .labs import routes as experiment_routes
from .lessons import editor, editor_page
from .lessons import page as lesson_page
from .lessons import routes as lesson_routes
from .publishing import routes as preparation_routes
from .publishing.classes import ClassPreparations
from .publishing.preparations import Preparations
from .publishing.static_site import Sites
from .runs import entry_routes, replay_routes
from .runs import routes as run_routes
from .uploads import routes as dataset_routes

# This limit applies to every request except an upload.
MAX_BODY_BYTES = 65_536

router = APIRouter(tags=["Operation"])


@router.get("/healthz")
async def health(request: Request) -> Health:
    """Answers once the store is open and the workers have started. Needs no access key."""
    workers = runs(request).pool.ready
    return Health(status="ok", version=request.app.version, workers=workers, backend=backend())


@router.get("/metrics", response_class=Response, responses=openapi.media("text/plain"))
async def metrics(request: Request) -> Response:
    """Queue depth, cache hits and trial times, for Prometheus."""
    return Response(generate_latest(runs(request).metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _pool(settings: ServerSettings, plugins: Plugins) -> Pool:
    if settings.scheduler:
        from ..engine.workers.cluster_pool import ClusterPool

        return ClusterPool(settings.scheduler, plugins or None)
    trainings = [lab.training for lab in LABS.values() if lab.training and not lab.is_plugin]
    modules = {training.train.__module__ for training in trainings}
    return LocalPool(settings.workers, modules, plugins or None)


def with_routes() -> FastAPI:
    """It can describe itself, but has nothing to answer from yet."""
    app = FastAPI(
        title="Shiftlab",
        version=version("shiftlab"),
        description="Train small models on demand and read their results.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    # A request tries the routes in order, and a new phone asks for some fifty static files.
    # `assets` comes last of these, since it takes whatever is under /static/.
    for files in (libraries, sandbox, assets):
        app.include_router(files.router)
    for api in (experiment_routes, run_routes, replay_routes, sweep_routes, report_routes, share):
        app.include_router(api.router, prefix="/api/v1", max_body_size=MAX_BODY_BYTES)
    for api in (lesson_routes, editor, preparation_routes, class_routes, class_student_routes):
        app.include_router(api.router, prefix="/api/v1", max_body_size=MAX_BODY_BYTES)
    for api in (grid_routes, class_list_routes, class_cookies):
        app.include_router(api.router, prefix="/api/v1", max_body_size=MAX_BODY_BYTES)
    for api in (dataset_routes, entry_routes, take_away_routes, class_entry_routes):
        app.include_router(api.router, prefix="/api/v1")
    for api in (class_exercise_routes, class_ending_routes):
        app.include_router(api.router, prefix="/api/v1")
    for api in (class_mark_routes, course_routes, course_student_routes, course_cookies):
        app.include_router(api.router, prefix="/api/v1", max_body_size=MAX_BODY_BYTES)
    app.include_router(roster_routes.router, prefix="/api/v1")
    app.include_router(sign_in.router, max_body_size=MAX_BODY_BYTES)
    for page in (home_page, lesson_page, editor_page, class_pages, course_pages):
        app.include_router(page.router)
    for other in (router, pages.router, reference.router):
        app.include_router(other)
    app.openapi = cache(lambda: openapi.document(app))  # type: ignore[method-assign]
    return app


def _application(
    settings: ServerSettings, service: Runs, classroom: Classroom, loaded: Loaded
) -> FastAPI:
    app = with_routes()
    app.state.settings = settings
    app.state.lecturer = Lecturer(lecturer_key(settings))
    app.state.runs = service
    app.state.classroom = classroom
    app.state.datasets = service.storage.datasets
    app.state.owners = Owners(settings.data_dir)
    app.state.check_quota = service.storage.check_quota
    app.state.lessons = LessonStore(LABS, service.storage.datasets, loaded.lessons)
    app.state.reading_lesson = asyncio.Lock()
    app.state.libraries = libraries.Libraries(service.storage.datasets)
    app.state.bodies = BodyCache()
    traffic = Traffic()
    app.state.preparations = Preparations(app, traffic)
    app.state.class_preparations = ClassPreparations(app)
    app.state.editor = editor.Editor(app, app.state.preparations.checker)
    app.state.sites = Sites(app)
    problems.install(app)
    app.add_middleware(traffic.watch)
    app.add_middleware(Guard, settings=settings)
    return app


@asynccontextmanager
async def running(settings: ServerSettings, caller: Caller | None = None) -> AsyncIterator[FastAPI]:
    """Open the store, start the workers and yield the application, or raise `ShiftlabError`.

    A script's own functions run in its `caller`. A server has none.
    """
    loaded = load_for(settings)
    storage = Storage(settings, LABS)
    try:
        set_reserve_aside(settings.data_dir)
        pool = _pool(settings, loaded.plugins)
        service = Runs(storage, OwnPool(pool, caller) if caller else pool)
        with closing(ClassStore(settings.data_dir)) as class_store:
            async with service.serving():
                classroom = Classroom(class_store, service, LABS)
                service.spawn(classroom.maintain())
                yield _application(settings, service, classroom, loaded)
    finally:
        storage.close()
