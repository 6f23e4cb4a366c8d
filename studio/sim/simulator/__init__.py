"""A whole table on virtual time, with faults from one seed. docs/simulator.md explains it.

Times are milliseconds.
"""
