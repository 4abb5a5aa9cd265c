"""Snapshots: checked, portable copies of the store. docs/backup.md describes the format."""
