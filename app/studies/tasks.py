"""Map a pure, seeded function over many inputs, keeping each result so that an interrupted run resumes."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from halfpoint.data import cache
from halfpoint.data.errors import whole_number
from halfpoint.data.event import Event
from halfpoint.data.progress import progress
from halfpoint.inference.compiler.store import fingerprint
from halfpoint.models import Model


@dataclass(frozen=True)
class Task:
    """`function(model, event, **settings)`, which must return only what JSON can hold."""

    function: Callable[..., Any]
    model: Model
    event: Event
    settings: dict[str, Any]

    def key(self) -> str | None:
        if (model := fingerprint(self.model)) is None:
            return None
        return cache.digest(self.function.__qualname__, model, self.event.fingerprint, self.settings)

    def __call__(self) -> bytes:
        return json.dumps(self.function(self.model, self.event, **self.settings)).encode()


def run_tasks(tasks: Sequence[Task], label: str, jobs: int = 1) -> list[Any]:
    """Each task's result, in order, however and wherever they were computed."""
    jobs = whole_number("jobs", jobs, 1, 4096)
    keys = [task.key() for task in tasks]
    results = [cache.fetch(key) for key in keys]
    firsts: dict[object, int] = {}
    same_as = [firsts.setdefault(key or at, at) for at, key in enumerate(keys)]
    waiting = {at: tasks[at] for at in firsts.values() if results[at] is None}
    with progress(label, len(tasks)) as advance:
        for done, (at, result) in enumerate(_locally(waiting, jobs), len(tasks) - len(waiting) + 1):
            results[at] = result
            cache.keep(keys[at], result)
            advance(done)
    return [json.loads(results[at] or b"") for at in same_as]


def _locally(tasks: dict[int, Task], jobs: int) -> Iterator[tuple[int, bytes]]:
    if jobs == 1 or len(tasks) < 2:
        return map(_numbered, tasks, tasks.values())
    from joblib import Parallel, delayed

    pool = Parallel(min(jobs, len(tasks)), return_as="generator_unordered", batch_size=1, max_nbytes=None)
    return pool(delayed(_numbered)(at, task) for at, task in tasks.items())


def _numbered(at: int, task: Task) -> tuple[int, bytes]:
    return at, task()
