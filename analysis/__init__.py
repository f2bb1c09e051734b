"""Learning from the data: tables, models, fits, statistics and figures."""
