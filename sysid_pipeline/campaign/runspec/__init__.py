"""Isaac Sim's RunSpec, in and out."""
