"""The one exception type for mistakes that a user can mend."""


class UserError(Exception):
    """Says where the mistake is, what was expected and what to do. Shown with no traceback."""
