"""The JSON files that stages exchange, as typed dictionaries. A figure is None where JSON cannot hold it."""
