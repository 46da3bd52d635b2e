"""A table whose entries are imported when they are used, so that a command loads only what it needs."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name


class LazyTable[T](Mapping[str, T]):
    """From each name to `"module:attribute"`. Listing the names imports nothing."""

    def __init__(self, homes: Mapping[str, str]) -> None:
        self.homes = dict(homes)

    def __getitem__(self, name: str) -> T:
        return resolve_name(self.homes[name])

    def __contains__(self, name: object) -> bool:
        return name in self.homes

    def __iter__(self) -> Iterator[str]:
        return iter(self.homes)

    def __len__(self) -> int:
        return len(self.homes)
