"""Which data, config and code produced an asset, and whether that still holds."""
