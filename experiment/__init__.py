"""Running sessions and keeping their data."""
