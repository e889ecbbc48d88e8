"""Results for people to read: in a terminal, a notebook, the HTML report or an export."""
