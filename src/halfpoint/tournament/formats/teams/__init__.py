"""Events between teams. Each board is a game between two players, so any model serves."""
