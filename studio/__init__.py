"""A table controller for live-dealer gaming."""
