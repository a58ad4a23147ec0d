"""Where data lives."""

import os
from contextlib import ExitStack
from pathlib import Path

import dagster as dg
from pydantic import Field, PrivateAttr

from rffactory.build.build import Build
from rffactory.recipe.schema import Recipe


class Store(dg.ConfigurableResource):
    """The data folder. A run holds each recipe's part of it from its first step to its end."""

    root: str = Field("", description="The data folder. Default: RFFACTORY_DATA, or ./data.")

    _builds: dict[str, Build] = PrivateAttr(default_factory=dict)
    _locks: ExitStack = PrivateAttr(default_factory=ExitStack)

    @property
    def folder(self) -> Path:
        return Path(self.root or os.environ.get("RFFACTORY_DATA") or "data").expanduser()

    def open(self, recipe: Recipe, selected: list[str]) -> Build:
        """The recipe's build, locked until the run ends."""
        if recipe.name not in self._builds:
            build = Build(recipe, self.folder)
            if not build.root.exists():  # so that a recipe too large for the disk leaves no folder
                build.check_space(selected)
            self._builds[recipe.name] = self._locks.enter_context(build.locked())
        return self._builds[recipe.name]

    def teardown_after_execution(self, context: dg.InitResourceContext) -> None:
        self._builds.clear()
        self._locks.close()
