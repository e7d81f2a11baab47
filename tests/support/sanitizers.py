"""What the tests need when check-all runs them with a sanitizer preloaded."""

import os


def unsanitized():
    """The environment for others' programs, which spin or report on themselves under one."""
    return {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
