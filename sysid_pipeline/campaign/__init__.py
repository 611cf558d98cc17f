"""Config, workspaces, stages, provenance and sweeps: the only code that knows Hydra or DVC."""
