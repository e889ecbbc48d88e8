"""From a user's files to cases, truths, panels and submitted answers."""
