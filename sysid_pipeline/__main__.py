from sysid_pipeline.cli.main import entry_point

entry_point()
