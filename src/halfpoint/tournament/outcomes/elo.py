"""FIDE's two tables (Handbook B.02, 8.1). Scores are in whole hundredths, so that every sum is exact."""

import numpy as np

# The largest difference in rating at which the higher-rated player expects 0.50, 0.51 and so on.
_LARGEST_DIFFERENCE = np.array(
    [
        [3, 10, 17, 25, 32, 39, 46, 53, 61, 68],
        [76, 83, 91, 98, 106, 113, 121, 129, 137, 145],
        [153, 162, 170, 179, 188, 197, 206, 215, 225, 235],
        [245, 256, 267, 278, 290, 302, 315, 328, 344, 357],
        [374, 391, 411, 432, 456, 484, 517, 559, 619, 735],
    ]
).ravel()
# The difference in rating that a score of 0.50, 0.51 and so on stands for.
_DIFFERENCE_OF_SCORE = np.array(
    [
        [0, 7, 14, 21, 29, 36, 43, 50, 57, 65],
        [72, 80, 87, 95, 102, 110, 117, 125, 133, 141],
        [149, 158, 166, 175, 184, 193, 202, 211, 220, 230],
        [240, 251, 262, 273, 284, 296, 309, 322, 336, 351],
        [366, 383, 401, 422, 444, 470, 501, 538, 589, 677],
    ]
).ravel()
DP = np.concatenate([[-800], -_DIFFERENCE_OF_SCORE[:0:-1], _DIFFERENCE_OF_SCORE, [800]])  # by the score, 0 to 100

UNRATED_COUNTS = 1400  # as an opponent, in a performance
WIDEST = 736  # any greater difference expects the same
_DIFFERENCES = np.arange(-WIDEST, WIDEST + 1)
_EXPECTED = (50 + np.sign(_DIFFERENCES) * np.searchsorted(_LARGEST_DIFFERENCE, abs(_DIFFERENCES))).astype(np.int8)


def expected_score(difference: np.ndarray) -> np.ndarray:
    """Of a player who is rated so much above the opponent."""
    return _EXPECTED.take(difference + WIDEST, mode="clip")


def mean_rounded[Whole: (int, np.ndarray)](total: Whole, count: Whole) -> Whole:
    """Halves go up."""
    return (2 * total + count) // (2 * count)


def performance_of[Whole: (int, np.ndarray)](opponents_total: Whole, half_points: Whole, games: Whole) -> Whole:
    """The opponents' mean rating, plus the difference that the score stands for (B.01, 1.4.8)."""
    return mean_rounded(opponents_total, games) + DP[mean_rounded(50 * half_points, games)]
