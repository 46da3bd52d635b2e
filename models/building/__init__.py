"""From a declaration to a `pm.Model` and its columns.

`declaration` makes a `Model`, whose priors `overrides` and `event_defaults` may change. `bound_model` then applies it
to an event: `design` gives it labels and columns, and `tracing` has `graph/` run its body, to learn its `structure`.
"""
