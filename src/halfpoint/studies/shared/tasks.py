"""Map a pure, seeded function over many inputs, keeping each result so that an interrupted run resumes."""

import functools
import inspect
import json
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from halfpoint.data.event import Event
from halfpoint.inference.backends.programs import fingerprint_on
from halfpoint.models import Model
from halfpoint.system import cache
from halfpoint.system.errors import InputError, whole_number
from halfpoint.system.progress import announce, progress
from halfpoint.system.versions import versions


@dataclass(frozen=True)
class Task:
    """`function(model, event, *settings)`, which must return only what JSON can hold."""

    function: Callable[..., Any]
    model: Model
    event: Event
    settings: tuple[object, ...]

    def key(self) -> str | None:
        can_be_cached = all(getattr(each, "can_be_cached", True) for each in self.settings)
        if not can_be_cached or (model := fingerprint_on(self.model, self.event)) is None:
            return None
        code = self.function.__qualname__, code_of_studies(inspect.getfile(self.function))
        return cache.digest(*code, model, event_digest(self.event), self.settings)

    def __call__(self) -> bytes:
        return json.dumps(self.function(self.model, self.event, *self.settings)).encode()


@dataclass(frozen=True)
class Workers:
    """Where tasks run: here, on `jobs` processes, or on Dask, given its scheduler's address or a `Client`."""

    jobs: int = 1
    scheduler: Any = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "jobs", whole_number("jobs", self.jobs, 1, 4096))


@functools.cache
def code_of_studies(*more_files: str) -> str:
    """A digest of the source that a study's numbers may depend on. No verb imports one that is a single file."""
    in_folders = (file for file in Path(__file__).parents[1].glob("*/**/*.py") if not file.stem.endswith("view"))
    return cache.digest_of_files([*in_folders, *map(Path, more_files)])


@functools.lru_cache(4)  # many tasks share an event
def event_digest(event: Event) -> str:
    """Without its notices, which tomorrow's file words otherwise for the same past round."""
    as_read = (getattr(event.as_read, part.name) for part in fields(event.as_read) if part.name != "notices")
    phases = [(phase.name, phase.weight, phase.qualify, *map(event_digest, phase.events)) for phase in event.phases]
    return cache.digest(*as_read, phases, event.games, event.ratings.to_dict(), event.careers.reset_index())


def run_tasks(tasks: Sequence[Task], label: str, workers: Workers) -> list[Any]:
    """Each task's result, in order."""
    keys = [task.key() for task in tasks]
    results = [cache.fetch(key) for key in keys]
    firsts: dict[object, int] = {}
    same_as = [firsts.setdefault(key or at, at) for at, key in enumerate(keys)]
    waiting = {at: tasks[at] for at in firsts.values() if results[at] is None}
    finished = _locally(waiting, workers.jobs) if workers.scheduler is None else _on_cluster(waiting, workers.scheduler)
    with progress(label, len(tasks)) as advance:
        for done, (at, result) in enumerate(finished, len(tasks) - len(waiting) + 1):
            results[at] = result
            cache.keep(keys[at], result)
            advance(done)
    return [json.loads(results[at] or b"") for at in same_as]


def _locally(tasks: dict[int, Task], jobs: int) -> Iterator[tuple[int, bytes]]:
    if jobs == 1 or len(tasks) < 2:
        return ((at, task()) for at, task in tasks.items())
    from joblib import Parallel, delayed

    pool = Parallel(min(jobs, len(tasks)), return_as="generator_unordered", batch_size=1)
    return pool(delayed(_unpack_and_run)(at, _packed(task), _setup()) for at, task in tasks.items())


def _on_cluster(tasks: dict[int, Task], scheduler: Any) -> Iterator[tuple[int, bytes]]:
    """Dask reruns elsewhere whatever a lost worker held."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("A cluster needs Dask. In halfpoint's folder, run: pip install '.[cluster]'") from None
    with ExitStack() as stack:
        try:
            client = scheduler if isinstance(scheduler, Client) else stack.enter_context(Client(scheduler, timeout=15))
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"Can't reach a Dask scheduler at {scheduler}: {error}.") from error
        if not client.nthreads():
            announce("The scheduler has no workers yet; waiting for one.")
        parcels, setups = [_packed(task) for task in tasks.values()], [_setup()] * len(tasks)
        futures = client.map(_unpack_and_run, list(tasks), parcels, setups, pure=False)
        try:
            for future in as_completed(futures):
                yield future.result()
        except (KilledWorker, CancelledError) as error:
            raise InputError(f"The cluster failed: {error}. Finished tasks are kept, so run this again.") from error
        finally:
            for future in futures:
                future.release()


def _packed(task: Task) -> bytes:
    """By value, so that a user's own model travels with its task."""
    import cloudpickle

    return cloudpickle.dumps(task)


def _setup() -> dict[str, str]:
    return {**versions(), "halfpoint's source": cache.digest(code_of_studies())[:8]}


def _unpack_and_run(at: int, parcel: bytes, expected: dict[str, str]) -> tuple[int, bytes]:
    for name, found in _setup().items():
        if found != expected.get(name):
            raise InputError(
                f"A worker has {name} {found}, but this machine has {expected.get(name)}. Make them match."
            )
    return at, pickle.loads(parcel)()
