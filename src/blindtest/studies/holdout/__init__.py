"""What may be shown of holdout cases, and recording each look at them."""
