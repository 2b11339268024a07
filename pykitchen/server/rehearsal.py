"""What a spare does while it waits: it runs a job and a transformation that touch nothing.

So Polars has started its threads, patterns are compiled, and the pages that any run writes to have been copied.
"""

import os
from contextlib import suppress
from pathlib import Path

from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.engine.execution import Call, Run
from pykitchen.model import xml
from pykitchen.model.definitions import Job, Transformation
from pykitchen.runner import prepare
from pykitchen.storage import locate
from pykitchen.watchers.history.hiding import Hiding

_JOB = b"""
<job>
  <entries>
    <entry><name>a</name><type>SPECIAL</type><start>Y</start></entry>
    <entry><name>b</name><type>WRITE_TO_LOG</type><logmessage>${user.name}</logmessage></entry>
  </entries>
  <hops><hop><from>a</from><to>b</to><unconditional>Y</unconditional></hop></hops>
</job>
"""
_TRANSFORMATION = b"""
<transformation>
  <step>
    <name>a</name><type>RowGenerator</type><limit>2</limit>
    <fields><field><name>number</name><type>Integer</type><nullif>1</nullif></field></fields>
  </step>
  <step><name>b</name><type>Dummy</type></step>
  <order><hop><from>a</from><to>b</to></hop></order>
</transformation>
"""


def rehearse() -> None:
    """A fault in the settings is for the real run to report."""
    with Environment({"KETTLE_HOME": os.devnull}, Path(os.devnull)).entered(), suppress(KettleError, OSError):
        for kind, content in ((Job, _JOB), (Transformation, _TRANSFORMATION)):
            definition = kind(locate("rehearsal"), xml.parse(content, "The rehearsal"))
            run = Run(keeps_log_tables=False)
            prepare(definition, Call(run, Log("", sinks=()), Stop())).execute()
            Hiding(run.library).values({"name": "value"})
