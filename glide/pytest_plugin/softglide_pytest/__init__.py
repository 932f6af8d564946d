"""softglide's pytest plug-in. It loads in every pytest run, and must change nothing in a suite that does not use it.

It is installed as a top-level package of its own, because a project may have its own `glide` or `hw`. It imports ours
only when one of its tests or its fixture runs.
"""

from __future__ import annotations

from types import ModuleType

import pytest

from softglide_pytest import options

_OUR_PACKAGES = {"glide", "hw"}


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # pytest rewrites the asserts of every package in a plug-in's distribution. It goes by name, so it would rewrite a
    # project's own packages of these names too. It has no public way to prevent that.
    getattr(pluginmanager.rewrite_hook, "_must_rewrite", set()).difference_update(_OUR_PACKAGES)
    if not hasattr(pytest, "version_tuple"):
        return  # Before version 7, pytest has other hooks.
    from softglide_pytest import fixture, traces

    parser.addini("glide_traces", options.EVERY_TRACE_HELP, type="bool", default=False)
    # Conftest files and later plug-ins override our fixture, but we would override that of an earlier plug-in.
    if not any(map(_has_assert_frame, pluginmanager.get_plugins())):
        pluginmanager.register(fixture)
    pluginmanager.register(traces)


@pytest.hookimpl(trylast=True)
def pytest_load_initial_conftests(early_config: pytest.Config, parser: pytest.Parser, args: list[str]) -> None:
    """This runs after the project's conftest files have declared their options."""
    options.declare(parser, args, for_help=early_config.known_args_namespace.help)


def _has_assert_frame(plugin: object) -> bool:
    members = vars(plugin if isinstance(plugin, ModuleType) else type(plugin))
    fixtures = (member for member in members.values() if type(member).__module__ == "_pytest.fixtures")
    return "assert_frame" in members or any(getattr(one, "name", None) == "assert_frame" for one in fixtures)
