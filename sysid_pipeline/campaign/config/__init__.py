"""conf/ and params.yaml: the schema, and how they are composed and edited."""
