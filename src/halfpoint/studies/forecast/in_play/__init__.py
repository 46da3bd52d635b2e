"""Games that are under way: their evals, from a file or an engine, and chances that are set by hand."""
