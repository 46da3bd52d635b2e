"""Where games come from: built-in data, files, the web and event files."""
