"""The table on the broker: topics, the connection, the outbox and the command intake."""
