"""Clients of the HTTP API. They import no Django."""
