"""A stand-in for HBase's Thrift server, made from HBase's own interface definition."""

import itertools
import socket
import threading
from contextlib import suppress

import happybase  # noqa: F401, since it loads that definition
import Hbase_thrift as thrift
import pytest
from thriftpy2.protocol import TBinaryProtocol
from thriftpy2.thrift import TProcessor
from thriftpy2.transport import TBufferedTransport, TSocket, TTransportException

FAMILIES = (b"a", b"b")
MILLIS = 1_600_000_000_000


class Tables:
    def __init__(self):
        self.rows = {b"things": {}, b"pentaho_mappings": {}}
        self.scans = {}

    def getTableNames(self):
        return list(self.rows)

    def getColumnDescriptors(self, table):
        return {family + b":": thrift.ColumnDescriptor(family + b":") for family in FAMILIES}

    def mutateRows(self, table, batches, attributes):
        for batch in batches:
            for change in batch.mutations:
                if change.column.partition(b":")[0] not in FAMILIES:
                    raise thrift.IOError("NoSuchColumnFamilyException\n\tat Java")
                if change.isDelete:
                    self.rows[table].pop(batch.row, None)
                else:
                    self.rows[table].setdefault(batch.row, {})[change.column] = change.value

    def _found(self, table, keys, columns):
        for key in keys:
            cells = self.rows[table].get(key, {})
            wanted = [name for name in cells if not columns or {name, name.partition(b":")[0]} & set(columns)]
            if wanted:
                yield thrift.TRowResult(key, {name: thrift.TCell(cells[name], MILLIS) for name in wanted})

    def getRowWithColumns(self, table, key, columns, attributes):
        return list(self._found(table, [key], columns))

    def scannerOpenWithScan(self, table, scan, attributes):
        keys = [key for key in sorted(self.rows[table]) if scan.startRow <= key < (scan.stopRow or b"\xff" * 9)]
        self.scans[1] = self._found(table, keys, scan.columns)
        return 1

    def scannerGetList(self, scanner, count):
        return list(itertools.islice(self.scans[scanner], count))

    def scannerClose(self, scanner):
        del self.scans[scanner]


def serve(listener, tables):
    processor = TProcessor(thrift.Hbase, tables)
    with suppress(OSError):
        while True:
            with listener.accept()[0] as client, suppress(TTransportException):
                protocol = TBinaryProtocol(TBufferedTransport(TSocket(sock=client)), decode_response=False)
                while True:
                    processor.process(protocol, protocol)


@pytest.fixture
def hbase(monkeypatch):
    """The rows of its tables."""
    tables = Tables()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=[listener, tables], daemon=True).start()
        monkeypatch.setenv("PYKITCHEN_HBASE_THRIFT", f"127.0.0.1:{listener.getsockname()[1]}")
        yield tables.rows
        listener.shutdown(socket.SHUT_RDWR)
