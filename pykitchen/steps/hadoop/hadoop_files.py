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
from dataclasses import replace

from pykitchen.api import Step, tag
from pykitchen.model.xml import Node
from pykitchen.steps.files import text_file_output
from pykitchen.steps.files.text_file_input import TextFileInput
from pykitchen.toolkit.files.named_cluster import placed
from pykitchen.toolkit.text import text_settings


class InputSettings(text_settings.Settings):
    clusters: tuple[str, ...] = tag("file/source_configuration_name", "Each file's named cluster.", variables=True)


class OutputSettings(text_file_output.Settings):
    cluster: str = tag("file/source_configuration_name", "The file's named cluster.", variables=True)
    cluster_copy: Node = tag("NamedCluster", "A copy of it, used if the metastore lacks it.")


class HadoopFileInput(TextFileInput, Step[InputSettings]):
    settings: InputSettings

    def start(self) -> None:
        settings = self.settings
        lines = zip(settings.files.names, itertools.chain(settings.clusters, itertools.repeat("")), strict=False)
        names = tuple(placed(name, cluster, self.context.definition) for name, cluster in lines)
        self.settings = replace(settings, files=replace(settings.files, names=names))
        super().start()


class HadoopFileOutput(text_file_output.TextFileOutput, Step[OutputSettings]):
    settings: OutputSettings

    def start(self) -> None:
        settings = self.settings
        name = placed(settings.file.name, settings.cluster, self.context.definition, settings.cluster_copy)
        self.settings = replace(settings, file=replace(settings.file, name=name))
        super().start()
