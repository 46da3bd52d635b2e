"""From rows to games: each step says in a notice what it merged, dropped or assumed."""
