"""Joins the records of another store to this one. Archives and JavaScript stores both come in this way."""
