"""The daemon as a system service: its life cycle, logs, metrics and unit files."""
