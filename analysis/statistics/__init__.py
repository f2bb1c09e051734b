"""The papers' group analyses: mixed models, tests and their figures."""
