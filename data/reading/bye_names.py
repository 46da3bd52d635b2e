"""What arbiters' programs write in place of an opponent. `cleaning.placeholders` finds others from the games."""

import re
from unicodedata import normalize

from halfpoint.data.reading.headers import phrases

# No person is called these.
_CERTAIN = phrases(
    """bye, not paired, unpaired, no player, no opponent, spielfrei, freilos, nicht ausgelost, nicht gepaart,
    sin emparejar, no emparejado, sin rival, non apparié, non apparie, non abbinato, não emparceirado,
    niet ingedeeld, wolny los, без пары"""
)
# An engine or a club's member might be.
_LIKELY = phrases(
    """exempt, exempte, dummy, free, frei, rest, absent, nobody, none, withdrawn, walkover, descansa, descanso, libre,
    default, defaulted, forfeit, vacant, nn, n n, kampflos, nicht besetzt,
    exento, pause, riposo, folga, isento, vrij, oneven, frirond, oversidder, pauza, volno, свободен, пропуск"""
)
_KIND = r"(?:half|full|zero|one|requested|pairing|allocated|points?|pt|bye|[\d½]+)"
_KIND_OF_BYE = re.compile(rf"(?:{_KIND} ){{0,5}}bye\d*(?: {_KIND}){{0,5}}")


def is_surely_a_bye(name: str) -> bool:
    """Say whether this is a name that no person has, such as "not paired"."""
    is_struck_out = re.fullmatch(r"[-–—_]{2,}", name)
    return (text := _plain(name)) in _CERTAIN or bool(is_struck_out or _KIND_OF_BYE.fullmatch(text))


def may_be_a_bye(name: str) -> bool:
    """Say whether this name means no opponent, though an engine or a club's member might have it."""
    return is_surely_a_bye(name) or _plain(name) in _LIKELY


def _plain(name: str) -> str:
    return " ".join(re.findall(r"\w+", normalize("NFKC", name).casefold()))
