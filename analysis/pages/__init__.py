"""The pages that the analysis window and the report show. Each is a function of an Analysis."""
