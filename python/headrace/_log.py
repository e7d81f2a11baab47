"""The logger "headrace". It tells of what goes well; what may be wrong is a warning."""

import logging

logger = logging.getLogger("headrace")
