"""How much input is accepted. docs/data.md states the same figures."""

from halfpoint.system.errors import InputError

MOST_GAMES = 10_000_000
MOST_PLAYERS = 5_000  # in an event; a plain collection of games may have any number
MOST_TEAMS = 500
MOST_BOARDS = 20
MOST_ROUNDS = 10_000_000
MOST_SCHEDULED = 1_000_000  # games that an event's format and length imply, beyond those listed
MOST_PENDING = 100_000  # games that a forecast plays out
MOST_COLUMNS = 500
MOST_RECORD = 8 * 2**20  # characters in one game or one line
MOST_TEXT = 16 * 2**20  # characters in a TRF file or a web page
MOST_JSON = 256 * 2**20  # characters in a JSON file, unless it has a game on each line
MOST_BYTES = 64 * 2**30  # of one file, unpacked
MOST_DOWNLOAD = 2**30
MOST_SWELLING = 200  # how many times its packed size an archive may reach...
FREE_SWELLING = 64 * 2**20  # ...once it is past this many bytes


def check_games(count: int, source: str) -> None:
    if count > MOST_GAMES:
        raise InputError(f"{source} holds more than the limit of {MOST_GAMES:,} games. Split it.")


def check_schedule(count: int, event: str) -> None:
    if count > MOST_SCHEDULED:
        raise InputError(f"{event} has {count:,} games to come, past the limit of {MOST_SCHEDULED:,}. Check --rounds.")


def check_size(unpacked: int, packed: int, source: str) -> None:
    if unpacked > MOST_BYTES:
        raise InputError(f"{source} is larger than the limit of {MOST_BYTES // 2**30} GiB. Split it.")
    if unpacked > max(FREE_SWELLING, MOST_SWELLING * packed):
        raise InputError(
            f"{source} swells past the limit of {MOST_SWELLING} times its packed size, as real games never do. "
            "If you trust it, unpack it yourself."
        )
