"""What a user does to a workspace from outside: exports, DVC and git."""

from tests.support import BIN, run, succeed

BAD_CHECK = "phases.fit.parameters.friction.joints=[elbo]"


def exported(root, folder, names=("mjcf.xml", "ranges.yaml")):
    for name in names:
        succeed("export", "-C", root, "--to", name.partition(".")[0], "--output", folder / name)
    return [(folder / name).read_bytes() for name in names]


def dvc(root, *arguments):
    done = run(BIN / "dvc", *arguments, cwd=root)
    assert done.returncode == 0, done.stdout + done.stderr


def git(root, *arguments, check=True):
    done = run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments, cwd=root)
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done.stdout


def under_git(root, running=True):
    git(root, "init")
    git(root, "config", "user.name", "test")
    git(root, "config", "user.email", "test@example.invalid")
    git(root, "commit", "--allow-empty", "-m", "start")
    if running:
        succeed("run", "-C", root, dvc=True)
    git(root, "add", "-A")
    git(root, "commit", "-m", "the campaign")


def merge(root, other, side, meanwhile=lambda: None):
    """Nothing under history/ may conflict. Whatever else does is taken from one side, as the manual says."""
    git(root, "merge", "--no-commit", "--no-ff", other, check=False)
    conflicts = git(root, "diff", "--name-only", "--diff-filter=U").split()
    assert not [name for name in conflicts if name.startswith("history/")]
    meanwhile()
    if conflicts:
        git(root, "checkout", side, "--", *conflicts)
    git(root, "add", "-A")
    git(root, "commit", "--allow-empty", "-m", "merged")
