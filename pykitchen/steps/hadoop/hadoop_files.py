"""Hadoop file input and output: the text file steps, with a named cluster beside each path."""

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
        s = self.settings
        lines = zip(s.files.names, itertools.chain(s.clusters, itertools.repeat("")), strict=False)
        names = tuple(placed(name, cluster, self.context.definition) for name, cluster in lines)
        self.settings = replace(s, files=replace(s.files, names=names))
        super().start()


class HadoopFileOutput(text_file_output.TextFileOutput, Step[OutputSettings]):
    settings: OutputSettings

    def start(self) -> None:
        s = self.settings
        name = placed(s.file.name, s.cluster, self.context.definition, s.cluster_copy)
        self.settings = replace(s, file=replace(s.file, name=name))
        super().start()
