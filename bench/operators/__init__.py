"""Times each operator beside DALI's. A case is a function in any file of this folder:

    @case
    def flip(bench):
        return bench.fn.flip(bench.images(), horizontal=bench.coins())

It gives one DataNode or several, and serves both packages, so it imports only NumPy.
"""

from bench.operators._cases import Bench, case

__all__ = ["Bench", "case"]
