"""Each task, as a script that reads like its Methods."""
