"""The commands that build on recorded cases and runs. They may add events, truth versions and runs."""
