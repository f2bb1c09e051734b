"""Bayesian fits by NUTS, on the same compiled rules as maximum likelihood."""
