"""The pure core: `decide` turns an input into events, and `apply` turns an event into state."""
