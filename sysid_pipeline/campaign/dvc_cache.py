"""Where DVC keeps a workspace's cache. Asking DVC itself would add most of a second to every command."""

import os
from pathlib import Path


def dvc_cache(root: Path) -> Path:
    """By the first of DVC's four config files that sets `cache.dir`, which is relative to that file."""
    import platformdirs
    from configobj import ConfigObj

    user = os.environ.get("DVC_GLOBAL_CONFIG_DIR") or platformdirs.user_config_dir("dvc", "iterative")
    system = os.environ.get("DVC_SYSTEM_CONFIG_DIR") or platformdirs.site_config_dir("dvc", "iterative")
    for file in (root / ".dvc/config.local", root / ".dvc/config", Path(user, "config"), Path(system, "config")):
        stated = ConfigObj(str(file), encoding="utf-8").get("cache", {}).get("dir")
        if stated:
            return (file.parent / Path(stated).expanduser()).resolve()
    return (root / ".dvc" / "cache").resolve()
