"""Many events at once, for a model such as `drift` that reads them as one history."""

from collections.abc import Callable, Sequence

from halfpoint.data.cleaning.events import EVERY_EVENT, SeveralEvents
from halfpoint.data.event import Event
from halfpoint.data.games import YEAR
from halfpoint.data.history import with_history
from halfpoint.data.load import Loadable, as_event, load
from halfpoint.models import Model
from halfpoint.models.building.bound_model import reads_history
from halfpoint.models.building.model import in_zoo

type Loader = Callable[[str | None], Event]  # given which event to take, in place of the user's choice


def event_for(models: Sequence[Model], games: Loadable) -> Event:
    """As `load` reads them, unless they are several events and the models follow players from one to the next."""
    if isinstance(games, Event):
        return games
    return loaded_for(models, lambda event: as_event(games) if event is None else load(games, event=event))


def loaded_for(models: Sequence[Model], loader: Loader, one_was_chosen: bool = False) -> Event:
    """Where one event was chosen among several, the earlier ones are its history."""
    try:
        event = loader(None)
    except SeveralEvents:
        if not _any_reads_history(models, lambda: loader(EVERY_EVENT)):
            raise
        return loader(EVERY_EVENT)
    has_history = one_was_chosen and _any_reads_history(models, lambda: event)
    return with_history(event, loader(EVERY_EVENT)) if has_history else event


def _any_reads_history(models: Sequence[Model], event: Callable[[], Event]) -> bool:
    """A user's body may need real labels to run on. The zoo's don't, which spares reading every event to ask."""
    return any(YEAR in model.needs if in_zoo(model) else reads_history(model, event()) for model in models)
