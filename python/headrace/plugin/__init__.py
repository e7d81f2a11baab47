"""Adapters to the deep-learning frameworks. Each imports its own framework."""
