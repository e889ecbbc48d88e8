"""Every kind of record, frozen and typed. The JSON Schemas are generated from these types."""
