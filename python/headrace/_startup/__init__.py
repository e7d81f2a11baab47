"""What runs in a child process before its program. This folder leads the child's PYTHONPATH."""
