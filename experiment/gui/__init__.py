"""The launcher window, and what both windows share."""
