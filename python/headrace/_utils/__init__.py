"""Private modules of DALI that other programs import by name."""
