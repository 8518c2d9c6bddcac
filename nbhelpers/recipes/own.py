"""Users' code: loading it from a file, and placing its errors."""

import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, module_from_spec
from inspect import isclass, isfunction
from pathlib import Path
from types import CodeType, ModuleType

import cloudpickle

from ..errors import InputError, refusing

Sources = dict[str, str]  # each file's text, by its path from the named file's folder
ENDS_PROGRAM = (
    "{} ends the program when it is imported. Code that reads arguments or calls sys.exit "
    'belongs under `if __name__ == "__main__":`.'
)


def load_object(file: str, name: str) -> tuple[object, Sources]:
    """An instance of a file's class, and the text of all the user's files that were run for it."""
    # A batch lists its files in the environment, so that its notebooks need hold no path.
    listed = map(Path, os.environ.get("NBHELPERS_FEATURES", "").split(os.pathsep))
    path = next((path for path in listed if path.name == file), Path(file).expanduser().absolute())
    neighbours = Neighbours(path.parent)
    loader = RecordingLoader(f"own {path.stem}", str(path), neighbours)
    module = module_from_spec(ModuleSpec(loader.name, loader))
    module.__file__ = str(path)
    sys.modules[loader.name] = module
    cloudpickle.register_pickle_by_value(module)  # scikit-learn's workers could not import it
    with neighbours.importable(), refusing(Exception, message=partial(located, path.name)):
        with refusing(SystemExit, message=ENDS_PROGRAM.format(path.name)):
            loader.exec_module(module)
        if not hasattr(module, name):
            raise InputError(f"{path.name}:{name} is not in that file.")
        found = getattr(module, name)
        made = found() if isclass(found) or isfunction(found) else found
    return made, neighbours.sources


class Neighbours:
    """Finds the modules and packages beside a user's file, and keeps their text as it was run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sources: Sources = {}

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Each load imports them anew, so that it sees any edit, and leaves no trace."""
        imported_before = self._take_from_modules()
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        PathFinder.invalidate_caches()
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._take_from_modules()
            sys.modules.update(imported_before)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path or [*sys.path, str(self.folder)])
        if spec and spec.origin and spec.origin.endswith(".py") and self._holds(name, spec.origin):
            spec.loader = RecordingLoader(name, spec.origin, self)
        return spec

    def _holds(self, name: str, place: str) -> bool:
        """Whether the module lies in the folder under its own name; one in a .venv does not."""
        top = name.partition(".")[0]
        if top in ("nbhelpers", "__main__"):
            return False
        package = self.folder / top
        return Path(place) == self.folder / f"{top}.py" or Path(place).is_relative_to(package)

    def _take_from_modules(self) -> dict[str, ModuleType]:
        stems = {path.stem for path in self.folder.glob("*")}
        names = [name for name in sys.modules if name.partition(".")[0] in stems]
        own = [name for name in names if self._holds(name, _place(sys.modules[name]))]
        return {name: sys.modules.pop(name) for name in own}


def _place(module: ModuleType) -> str:
    """Its file, or the folder of a package that has no __init__.py."""
    return getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", [])), "")


class RecordingLoader(SourceFileLoader):
    """Reads the source itself, since a cached .pyc misses an edit made within the same second."""

    def __init__(self, name: str, path: str, neighbours: Neighbours) -> None:
        super().__init__(name, path)
        self.neighbours = neighbours

    def get_code(self, fullname: str) -> CodeType:
        source = Path(self.path).read_bytes()
        name = Path(self.path).relative_to(self.neighbours.folder).as_posix()
        self.neighbours.sources[name] = decode_source(source)
        return compile(source, self.path, "exec", dont_inherit=True)


def located(owner: type | str, error: Exception) -> str:
    """An error in a user's class or file, with the last line of theirs that it passed through."""
    where = owner if isinstance(owner, str) else owner.__name__
    home = None if isinstance(owner, str) else owner.__module__
    for frame, line in traceback.walk_tb(error.__traceback__):
        module = frame.f_globals
        if module.get("__name__") == home or isinstance(module.get("__loader__"), RecordingLoader):
            where = f"{Path(module.get('__file__', 'the cell')).name}, line {line}"
    return f"{where}: {type(error).__name__}: {error}"
