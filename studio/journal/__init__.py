"""The table's durable record: a hash chain of events in SQLite."""
