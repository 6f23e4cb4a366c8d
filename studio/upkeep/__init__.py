"""Backup, restore and archiving. docs/backup.md is the manual."""
