"""Where games and rules come from: built-in data, the web, event files and rules files."""
