"""`studio run`: the one loop that joins devices, broker and panel to the engine."""
