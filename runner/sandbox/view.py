"""What a sandboxed command sees of the file system."""

from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path

from runner.run import Failure, Run
from runner.sandbox import repositories
from runner.workspace.folder import keys_at_home, own_code, real, settings_of, skill_places, within

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# /etc also holds passwords and host keys, so only what programs need in order to work is shown.
_ETC = """
    alternatives ld.so.cache passwd group nsswitch.conf hosts resolv.conf services protocols localtime
    hostname os-release mime.types fonts java* R ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates
    pki/tls/certs pki/tls/cert.pem pki/ca-trust crypto-policies ssh/ssh_known_hosts
"""
SHARED_MEMORY = Path("/dev/shm")
KERNELS = (Path("/dev"), Path("/proc"))  # the sandbox has its own


class Access(Enum):
    READ = auto()
    WRITE = auto()
    SCRATCH = auto()  # an empty folder in memory, gone when the command ends
    HIDDEN = auto()


def system_paths() -> list[Path]:
    etc = [path for pattern in _ETC.split() for path in Path("/etc").glob(pattern)]
    return [path for path in (*map(Path, _SYSTEM), *etc) if path.exists()]


class View:
    """Real paths and the access to each. A path has the access of the nearest one above it."""

    def __init__(
        self,
        run: Run,
        also_read: Sequence[Path] = (),
        also_write: Sequence[Path] = (),
        out: Path | None = None,
    ) -> None:
        settings = settings_of(run.spec, run.config)
        write = Access.READ if run.spec.rehearsal else Access.WRITE
        granted = {
            **dict.fromkeys((*settings.read, *also_read), Access.READ),
            **dict.fromkeys(settings.write, write),
            **dict.fromkeys(also_write, Access.WRITE),
        }
        self.system = system_paths()
        self.mounts = dict.fromkeys((Path("/tmp"), SHARED_MEMORY, real(Path.home())), Access.SCRATCH)
        self.mounts.pop(Path("/"), None)  # the home of an account that has none
        for path, access in granted.items():
            if not path.exists():
                raise Failure(f"the workspace is given {path}, which does not exist. Mend [workspaces]")
            if not within(real(path), run.hidden):
                self.mounts[real(path)] = access
        self.mounts[run.workspace] = write
        if out:
            self.mounts[out] = Access.WRITE
        # A path that the config names by way of a link is found under that name too.
        self.links = {
            path: real(path)
            for path in (Path.home(), settings.path, *granted)
            if ".." not in path.parts and path != real(path)
        }
        self.repositories = repositories.find(run)
        self._protect(run)

    def access(self, path: Path) -> Access | None:
        for place in (path, *path.parents):
            if place in self.mounts:
                return self.mounts[place]
        return Access.READ if within(path, self.system) else None

    def shows(self, path: Path) -> bool:
        return self.access(path) in (Access.READ, Access.WRITE)

    def is_writable(self, path: Path) -> bool:
        return self.access(path) in (Access.WRITE, Access.SCRATCH)

    def is_the_jobs(self, path: Path) -> bool:
        return self.shows(path) and not within(path, self.system)

    def _protect(self, run: Run) -> None:
        for path in (*run.hidden, *keys_at_home(run)):
            if path.exists() and self.shows(path):
                self._restrict(path, Access.HIDDEN)
        controls = [each for git in self.repositories for each in repositories.controls(git)]
        controls += [(path, False) for path in own_code()]
        controls += [(path, True) for path in skill_places(run.config)]
        for path, must_stay_empty in dict.fromkeys(controls):
            if self.access(path) != Access.WRITE:
                continue
            if path.exists():
                self._restrict(path, Access.READ)
            elif must_stay_empty:
                path.parent.mkdir(parents=True, exist_ok=True)
                self._restrict(path, Access.HIDDEN)

    def _restrict(self, path: Path, access: Access) -> None:
        # A mount point cannot be renamed. Otherwise, moving a folder above would free the path next time.
        for folder in path.parents:
            if self.access(folder) == Access.WRITE:
                self.mounts[folder] = Access.WRITE
        self.mounts[path] = access
