"""Every plot, each drawn from plain tables on the axes that it is given."""
