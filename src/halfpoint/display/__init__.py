"""Plain tables as text, pages and axes. Nothing here knows an Event, a Fit or a Forecast."""
