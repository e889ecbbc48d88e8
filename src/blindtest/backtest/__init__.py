"""The main road: predict, grade, record, validate."""
