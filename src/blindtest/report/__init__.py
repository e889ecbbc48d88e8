"""What people look at: terminal tables, the HTML report and the review page."""
