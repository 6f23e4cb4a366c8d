"""What a journal can show afterwards: checks, exports, stories and reports."""
