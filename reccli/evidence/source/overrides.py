"""Finds code that chooses cassettes by its own rules, or that collects tests in its own way."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.containers.common.pytest_names import FOLDER, Cassette
from reccli.evidence.source import naming_calls, presence, scopes
from reccli.project.source_tree import Project, is_test_module

_FOLDER_SETTINGS = frozenset(("vcr_cassette_dir", "cassette_library_dir"))
_NAME_SETTINGS = frozenset(
    (
        *("default_cassette_name", "vcr_cassette_name", "_get_cassette_name"),
        *("func_path_generator", "path_transformer", "register_persister"),
    )
)

_SETTINGS = _FOLDER_SETTINGS | _NAME_SETTINGS
_IMPORT = re.compile(r"\n[ \t]*(?:from|import) .*")
_COLLECTION_HOOKS = frozenset(
    ("pytest_pycollect_makeitem", "pytest_pycollect_makemodule", "pytest_collect_file", "_nodeid")
)


@dataclass(frozen=True)
class Override:
    file: Path
    text: str
    computes_names: bool  # or else it only chooses the folder
    is_shared: bool  # it is in a conftest.py or a helper, whose rule many tests may follow


def find_overrides_reaching(project: Project, cassette: Cassette) -> Iterator[Override]:
    """Yield the project's own rules that may send some other test to this cassette."""
    for override in _overrides(project):
        if _is_near(override, project, cassette) or (
            override.computes_names and _may_reach(override, project, cassette)
        ):
            yield override


@cached_on_owner
def has_rule_above(project: Project, test_folder: Path, pattern: str) -> bool:
    """Tell whether a helper in or above a folder chooses cassettes by its own rule, so only a trace can judge them.

    Only the files whose names match the pattern are read.
    """
    for folder in (test_folder, *test_folder.parents):
        helpers = folder.glob(pattern) if folder.is_relative_to(project.root) else ()
        if any(_read_override(project, file, frozenset()) for file in helpers if not is_test_module(file)):
            return True
    return False


def find_modules_with_same_test(project: Project, cassette: Cassette) -> list[Path]:
    """Return the modules that may have a test of the cassette's name, and that choose their own cassette folder."""
    found: dict[Path, None] = {}
    for override in _overrides(project):
        if not _may_reach(override, project, cassette):
            continue
        for module in list_affected_modules(override, project):
            mentions_it = cassette.names[-1].encode() in (project.read(module) or b"")
            if mentions_it or module.stem == cassette.module:
                found[module] = None
    return [
        module for module in found if not presence.find_test(project, module, cassette.names, by_cassette=True).is_gone
    ]


def custom_collector(project: Project, module: Path) -> Path | None:
    """Return a conftest.py above the module that may make up tests or ids of its own, or None."""
    for folder in module.parents:
        conftest = folder / "conftest.py"
        if not folder.is_relative_to(project.root) or not project.exists(conftest):
            continue
        tree = project.tree(conftest)
        if tree is None or not _COLLECTION_HOOKS.isdisjoint(_identifiers(tree)):
            return conftest
    return None


def _is_near(override: Override, project: Project, cassette: Cassette) -> bool:
    file = override.file
    if override.is_shared and (cassette.test_folder.is_relative_to(file.parent) or FOLDER in override.text):
        return True
    if not is_test_module(file):
        return False
    if presence.defines(project, file, cassette.names):
        return True
    if cassette.module is None:
        return file.is_relative_to(cassette.test_folder)
    return file == cassette.test_folder / f"{cassette.module}.py" or cassette.module in override.text


def _may_reach(override: Override, project: Project, cassette: Cassette) -> bool:
    """Tell whether an override could lead to a cassette.

    The packages of a monorepo keep to their own cassettes, unless one names another or imports a path.
    """
    if _uses_the_projects_constants(project, override.file):  # so its own text does not show where it leads
        return True
    if is_test_module(override.file) and not override.computes_names:
        return True
    if not override.is_shared:
        return False
    is_inside = cassette.path.is_relative_to(project.package_of(override.file))
    return is_inside or project.package_of(cassette.path).name in override.text


def list_affected_modules(override: Override, project: Project) -> list[Path]:
    """Return the test modules that an override may apply to."""
    if not override.is_shared:
        return [override.file]
    folder = override.file.parent if override.file.name == "conftest.py" else project.package_of(override.file)
    return [file for file in project.python_files if is_test_module(file) and file.is_relative_to(folder)]


@cached_on_owner
def _overrides(project: Project) -> list[Override]:
    aliases = naming_calls.find_aliases(project.read_text(file) for file in project.python_files)
    return list(filter(None, (_read_override(project, file, aliases) for file in project.python_files)))


@cached_on_owner
def _read_override(project: Project, file: Path, aliases: frozenset[str]) -> Override | None:
    text = project.read_text(file)
    has_a_setting = ("cassette" in text or "vcr" in text) and any(word in text for word in _SETTINGS)
    if not has_a_setting and not naming_calls.may_have_one(text, aliases):
        return None
    tree = project.tree(file)
    if tree is None:
        is_suspect = has_a_setting or "use_cassette" in text
        return Override(file, text, computes_names=True, is_shared=not is_test_module(file)) if is_suspect else None
    identifiers = _identifiers(tree)
    computes_names = naming_calls.computes_a_name(tree, text, aliases) or not _NAME_SETTINGS.isdisjoint(identifiers)
    if not computes_names and _FOLDER_SETTINGS.isdisjoint(identifiers):
        return None
    is_shared = not is_test_module(file) or not scopes.tests(tree) or file.stem in _list_imported(project)
    return Override(file, text, computes_names, is_shared)


@cached_on_owner
def _list_imported(project: Project) -> set[str]:
    """Return the words in the project's imports. A test module that is among them is a helper too."""
    lines = {line for file in project.python_files for line in _IMPORT.findall("\n" + project.read_text(file))}
    return set(re.findall(r"\w+", " ".join(lines)))


@cached_on_owner
def _uses_the_projects_constants(project: Project, module: Path) -> bool:
    """Tell whether a module imports from another of the project's modules that names a cassette folder."""
    tree = project.tree(module)
    for origin in scopes.imports(tree).values() if tree else ():
        for file in (*project.modules_named(origin), *project.modules_named(origin.rpartition(".")[0])):
            imported = project.tree(file) if FOLDER.encode() in (project.read(file) or b"") else None
            if imported and any(FOLDER in text for text in scopes.strings(imported)):
                return True
    return False


@cached_on_owner
def _identifiers(tree: ast.Module) -> set[str]:
    """Return every name and string in a module's code. Comments and docstrings are left out."""
    found = set(scopes.strings(tree))
    for node in scopes.all_nodes(tree):
        for field in ("id", "attr", "name", "arg"):
            if isinstance(name := getattr(node, field, None), str):
                found.add(name)
    return found
