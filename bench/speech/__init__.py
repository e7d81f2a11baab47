"""The speech pipeline, from files to log-mel features, beside DALI's."""
