"""Planning a study before anyone is tested: simulated people, recovery and power."""
