"""When two spellings could be the same name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from halfpoint.system.errors import InputError, listing, unknown

_TITLES = re.compile(r"^(?:W?[GIFCN]M|Dr\.?) (?=\S+,? ?\S)")
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "'": "", "’": ""}
)
_SPELT_OUT = str.maketrans({"ü": "ue", "ö": "oe", "ä": "ae", "ø": "oe", "å": "aa"})

type Words = tuple[str, ...]


def words(text: str, spelt_out: bool = False) -> Words:
    """Split a name into words, in lower case and without accents. `spelt_out` writes ü as ue."""
    text = text.casefold().translate(_SPELT_OUT) if spelt_out else text.casefold()
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return tuple(re.findall(r"(?:[\w+#]|(?<=\d)[.-](?=\d))+", text.translate(_PLAIN)))


@dataclass(frozen=True)
class Spelling:
    """A name's words, with each umlaut dropped and with each spelt out."""

    text: str
    readings: frozenset[Words]
    surnames: frozenset[Words]  # known only where there is a comma
    initials: Words

    @classmethod
    @lru_cache(2**14)
    def of(cls, text: str) -> "Spelling":
        bare = _TITLES.sub("", text)
        surname, comma, given = bare.partition(",")
        all_words = words(bare)
        # Databases write Nakamura,Hi with no space; elsewhere two letters may be a whole name.
        clipped = comma and not given.startswith(" ") and len(given) == 2
        initials = words(given) if clipped else tuple(word for word in all_words if len(word) == 1 and word.isalpha())
        return cls(
            text,
            frozenset(words(bare, spelt_out) or (text,) for spelt_out in (False, True)),
            frozenset(words(surname, spelt_out) for spelt_out in (False, True) if comma),
            initials if len(initials) < len(all_words) else (),
        )

    def same_words(self, other: "Spelling") -> bool:
        return self._same_surname(other) and any(sorted(a) == sorted(b) for a in self.readings for b in other.readings)

    def abbreviates(self, other: "Spelling") -> bool:
        """Whether this is the other with given names cut to initials, as "Duda,J" is "Jan-Krzysztof Duda"."""
        if not self.initials or not self._same_surname(other):
            return False
        for mine in self.readings:
            whole = [word for word in mine if word not in self.initials]
            for theirs in other.readings:
                rest = [word for word in theirs if word not in whole]
                fits = set(whole) <= set(theirs) and len(rest) >= len(self.initials) and tuple(rest) != self.initials
                surname_kept = not other.surnames or any(set(surname) <= set(whole) for surname in other.surnames)
                if fits and surname_kept and all(map(str.startswith, rest, self.initials)):
                    return True
        return False

    def could_be(self, other: "Spelling") -> bool:
        """Whether they differ only in order, in spaces, in initials, or in a further given name that one leaves out."""
        in_any_order = any(
            sorted(a) == sorted(b) or "".join(a) == "".join(b) for a in self.readings for b in other.readings
        )
        if in_any_order or self.abbreviates(other) or other.abbreviates(self):
            return True
        pairs = (sorted((set(mine), set(theirs)), key=len) for mine in self.readings for theirs in other.readings)
        in_full = not (self.initials and other.initials) and self._same_surname(other)
        return in_full and any(sum(len(word) > 1 for word in fewer) > 1 and fewer < more for fewer, more in pairs)

    @property
    def clues(self) -> set[str]:
        """Words of which any other spelling has one: the surname's, or if that is not known, all."""
        return {word for reading in self.surnames or self.readings for word in reading if len(word) > 1}

    def resembles(self, other: "Spelling") -> bool:
        """Whether each word begins one of the other's: worth a question, but never a merge."""
        return any(
            all(any(b.startswith(a) if a.isalpha() else a == b for b in theirs) for a in mine)
            for mine in self.readings
            for theirs in other.readings
        )

    def _same_surname(self, other: "Spelling") -> bool:
        return not (self.surnames and other.surnames) or bool(self.surnames & other.surnames)


def find_player(text: str, players: Sequence[str], kind: str = "player") -> str:
    """The one player whose name this is, or is a part of."""
    if text in players:
        return text
    asked, spellings = Spelling.of(text), [Spelling.of(name) for name in players]

    def all_words(test: Callable[[str, str], bool]) -> list[str]:
        return [
            name.text
            for name in spellings
            if any(
                all(any(test(b, a) for b in theirs) for a in mine)
                for mine in asked.readings
                for theirs in name.readings
            )
        ]

    same = [name.text for name in spellings if name.same_words(asked)]
    candidates = same or all_words(str.__eq__) or all_words(str.startswith) or all_words(str.__contains__)
    if len(candidates) > 1:
        raise InputError(f"'{text}' could be any of: {listing(candidates)}. Give more of the name.")
    if not candidates:
        raise unknown(kind, text, players)
    return candidates[0]


def same_people(names: Sequence[str], players: Sequence[str]) -> dict[str, str]:
    """Each of these names that can only be one of the players, with the player's own spelling."""
    present, by_word = set(players), defaultdict[str, list[Spelling]](list)
    matches = {name: name for name in names if name in present}
    others = [Spelling.of(name) for name in names if name not in present]
    for player in map(Spelling.of, present - matches.keys() if others else ()):
        for word in {word for reading in player.readings for word in reading if len(word) > 1}:
            by_word[word].append(player)
    for name in others:
        near = {player for reading in name.readings for word in reading for player in by_word[word]}
        same = [one for one in near if name.same_words(one) or name.abbreviates(one) or one.abbreviates(name)]
        if len(same) == 1:
            matches[name.text] = same[0].text
    claims = Counter(matches.values())
    return {name: player for name, player in matches.items() if claims[player] == 1}
