"""Hadoop copy files: Copy files, with a named cluster beside each path.

>>> write("in/a.txt", "one")
>>> pair = {"source_filefolder": "in", "destination_filefolder": "out", "destination_configuration_name": ""}
>>> passes(entry("HadoopCopyFilesPlugin", create_destination_folder=True, fields={"field": pair}))
True
>>> tree("out")
{'a.txt': 'one'}
"""

import re
from dataclasses import replace

from pykitchen.api import Entry, Result, tag
from pykitchen.entries.files import copy_files
from pykitchen.toolkit.files import transfer
from pykitchen.toolkit.files.finding import FileName
from pykitchen.toolkit.files.named_cluster import placed


class Pair(transfer.Pair):
    source_cluster: str = tag("source_configuration_name", "The source's named cluster.", variables=True)
    destination_cluster: str = tag("destination_configuration_name", "The destination's.", variables=True)
    no_effect = ()  # type: ignore[assignment]


class Settings(copy_files.Settings):
    pairs: tuple[Pair, ...] = tag("fields/field", "What goes where.")


class HadoopCopyFiles(copy_files.CopyFiles, Entry[Settings]):
    settings: Settings

    def run(self, previous: Result) -> Result:
        pairs = tuple(
            replace(
                pair,
                source=self._placed(pair.source, pair.source_cluster),
                destination=self._placed(pair.destination, pair.destination_cluster),
            )
            for pair in self.settings.pairs
        )
        self.settings = replace(self.settings, pairs=pairs)
        return super().run(previous)

    def _placed(self, name: str, cluster: str) -> FileName:
        bare = re.sub(r"^EMPTY_(SOURCE|DEST)_URL-\d+-", "", name)
        return FileName(placed(self.variables.expand(bare), cluster, self.context.definition))
