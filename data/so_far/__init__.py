"""The standings before each game, which a model reads as `games.so_far`.

`order` puts an event's games in steps, `standing` follows the players through them, and `columns` writes that down.
"""
