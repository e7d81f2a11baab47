"""Brings records that Python reads into a graph, with a reader's sampling, replacing and resuming.

``readers.indices`` picks the records, and a Python call reads them. All their fields travel through
the graph as tensors, so nothing has to be kept aside for a batch that is repeated or dropped.
"""
