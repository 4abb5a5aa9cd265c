class Refused(Exception):
    """An expected failure. Its message is one sentence for the user, and nothing was changed."""
