"""The public verbs, which join data, inference and the simulator."""
