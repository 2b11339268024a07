"""Hadoop copy files: Copy files, with a named cluster beside each path.

>>> write("in/a.txt", "one")
>>> pair = {"source_filefolder": "in", "destination_filefolder": "out", "destination_configuration_name": ""}
>>> passes(entry("HadoopCopyFilesPlugin", create_destination_folder=True, fields={"field": pair}))
True
>>> tree("out")
{'a.txt': 'one'}
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

from pykitchen.api import Effects, Entry, Result, tag
from pykitchen.entries.files import copy_files
from pykitchen.toolkit.files import transfer
from pykitchen.toolkit.files.finding import FileName
from pykitchen.toolkit.files.named_cluster import declared, placed


class Pair(transfer.Pair):
    source_cluster: str = tag("source_configuration_name", "The source's named cluster.", variables=True)
    destination_cluster: str = tag("destination_configuration_name", "The destination's.", variables=True)
    no_effect = ()  # type: ignore[assignment]


class Settings(copy_files.Settings):
    pairs: tuple[Pair, ...] = tag("fields/field", "What goes where.")

    def on_clusters(self, place: Callable[[str, str], str]) -> Self:
        """`place` gives a file's URL from its name and its cluster."""

        def moved(pair: Pair) -> Pair:
            source, destination, _ = pair.line
            return replace(
                pair,
                source=FileName(place(source, pair.source_cluster)),
                destination=FileName(place(destination, pair.destination_cluster)),
            )

        return replace(self, pairs=tuple(map(moved, self.pairs)))


class HadoopCopyFiles(copy_files.CopyFiles, Entry[Settings]):
    settings: Settings

    @staticmethod
    def effects(settings: Settings) -> Effects:  # type: ignore[override]
        return copy_files.CopyFiles.effects(settings.on_clusters(declared))

    def run(self, previous: Result) -> Result:
        self.settings = self.settings.on_clusters(self._placed)
        return super().run(previous)

    def _placed(self, name: str, cluster: str) -> str:
        return placed(self.variables.expand(name), cluster, self.context.definition)
