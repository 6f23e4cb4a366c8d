"""`studio demo --manual`: a person deals, on a tray that works the virtual devices."""
