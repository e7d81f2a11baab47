"""Interfaces that DALI calls experimental."""
