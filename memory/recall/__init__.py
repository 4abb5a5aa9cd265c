"""Finding memories and messages again: one index, one ranker."""
