"""Long runs that fail if memory, threads or descriptors grow."""
