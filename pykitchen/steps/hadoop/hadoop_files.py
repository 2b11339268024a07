"""Hadoop file input and output: the text file steps, with a named cluster beside each path.

>>> file = {"name": "sizes", "extention": "csv", "source_configuration_name": ""}
>>> show(grid("size:Integer", [7]), step("HadoopFileOutputPlugin", file=file, header=True, format="UNIX"))
size
7
>>> cat("sizes.csv")
size
7
"""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Self

from pykitchen.api import Effects, Step, tag
from pykitchen.model.xml import Node
from pykitchen.steps.files import text_file_output
from pykitchen.steps.files.text_file_input import TextFileInput
from pykitchen.toolkit.files.named_cluster import declared, placed
from pykitchen.toolkit.text import text_settings

Placing = Callable[[str, str], str]
"""Gives a file's URL from its name and its cluster."""


class InputSettings(text_settings.Settings):
    clusters: tuple[str, ...] = tag("file/source_configuration_name", "Each file's named cluster.", variables=True)

    def on_clusters(self, place: Placing) -> Self:
        names = map(place, self.files.names, itertools.chain(self.clusters, itertools.repeat("")))
        return replace(self, files=replace(self.files, names=tuple(names)))


class OutputSettings(text_file_output.Settings):
    cluster: str = tag("file/source_configuration_name", "The file's named cluster.", variables=True)
    cluster_copy: Node = tag("NamedCluster", "A copy of it, used if the metastore lacks it.")

    def on_cluster(self, place: Placing) -> Self:
        return replace(self, file=replace(self.file, name=place(self.file.name, self.cluster)))


class HadoopFileInput(TextFileInput, Step[InputSettings]):
    settings: InputSettings

    @staticmethod
    def effects(settings: InputSettings) -> Effects:  # type: ignore[override]
        return TextFileInput.effects(settings.on_clusters(declared))

    def start(self) -> None:
        self.settings = self.settings.on_clusters(partial(placed, definition=self.context.definition))
        super().start()


class HadoopFileOutput(text_file_output.TextFileOutput, Step[OutputSettings]):
    settings: OutputSettings

    @staticmethod
    def effects(settings: OutputSettings) -> Effects:  # type: ignore[override]
        return text_file_output.TextFileOutput.effects(settings.on_cluster(declared))

    def start(self) -> None:
        place = partial(placed, definition=self.context.definition, copy=self.settings.cluster_copy)
        self.settings = self.settings.on_cluster(place)
        super().start()
