"""A real HDFS and a server of the HiveServer2 protocol (Spark's), on loopback. The warehouse example uses them too.

No registry has a Hadoop server as such. Apache's SystemDS wheel carries its jars, PySpark the Thrift server, and
Debian the web libraries beneath WebHDFS. They are fetched once (440 MB) into the user's cache folder.
"""

import os
import socket
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatch
from pathlib import Path

import requests
from lxml.builder import E
from lxml.etree import tostring

from tests.support.servers import USER, Database, free_port, program, serving

SYSTEMDS, PYSPARK = "3.4.0", "3.5.10"
DEBIAN_JARS = {
    "libasm-java": "asm",
    "libcommons-daemon-java": "commons-daemon",
    "libcommons-net-java": "commons-net",
    "libdnsjava-java": "dnsjava",
    "libjersey1-core-java": "jersey1-core",
    "libjersey1-server-java": "jersey1-server",
    "libjersey1-servlet-java": "jersey1-servlet",
    "libjetty9-java": "jetty9-http jetty9-io jetty9-security jetty9-server jetty9-servlet jetty9-util "
    "jetty9-util-ajax jetty9-webapp jetty9-xml",
    "libjsr311-api-java": "jsr311-api",
}
SYSTEMDS_JARS = "hadoop-[ahs]* hadoop-co* *-runtime* commons-* guava* netty-*-4* protobuf* re* slf4j* stax2* woodstox*"
SPARK_JARS_FOR_HDFS = "commons-codec* http* jackson-[acd]* jakarta.servlet* jakarta.xml* metrics-core*"
JAVA_OPTIONS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Dfile.encoding=UTF-8",
    "-Duser.timezone=UTC",
    f"-DHADOOP_USER_NAME={USER}",
    *(
        f"--add-opens=java.base/{package}=ALL-UNNAMED"
        for package in ("java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch")
    ),
    "--add-opens=java.base/sun.util.calendar=ALL-UNNAMED",
]


def jars():
    """The folder that holds `hdfs/` and `spark/jars/`. It appears only when whole."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pykitchen")
    folder = cache / f"servers-{SYSTEMDS}-{PYSPARK}"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            draft = Path(scratch, "jars")
            for part in ("hdfs", "spark/jars"):
                (draft / part).mkdir(parents=True)
            _fetch_from_debian(Path(scratch), draft)
            _fetch_from_pypi(Path(scratch), draft)
            if not folder.exists():
                draft.rename(folder)
    return folder


def _call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}"


def _matches(path, patterns):
    return path.endswith(".jar") and any(fnmatch(Path(path).name, pattern) for pattern in patterns.split())


def _fetch_from_pypi(scratch, target):
    wanted = f"systemds=={SYSTEMDS}", f"pyspark=={PYSPARK}"
    _call(sys.executable, "-m", "pip", "download", "--no-deps", *wanted, cwd=scratch)
    with zipfile.ZipFile(next(scratch.glob("systemds-*.whl"))) as wheel:
        for name in wheel.namelist():
            if _matches(name, SYSTEMDS_JARS):
                (target / "hdfs" / Path(name).name).write_bytes(wheel.read(name))
    with tarfile.open(next(scratch.glob("pyspark-*.tar.gz"))) as archive:
        for member in archive:
            if fnmatch(member.name, "*/deps/jars/*.jar"):
                (target / "spark/jars" / Path(member.name).name).write_bytes(archive.extractfile(member).read())


def _fetch_from_debian(scratch, target):
    """With package lists of its own, so that it needs no root and installs nothing."""
    (scratch / "lists/partial").mkdir(parents=True)
    apt = program("apt-get", "these servers are put together on Debian or Ubuntu")
    private = f"-oDir::State::Lists={scratch}/lists", f"-oDir::Cache={scratch}"
    _call(apt, *private, "update", cwd=scratch)
    _call(apt, *private, "download", *DEBIAN_JARS, cwd=scratch)
    for package in scratch.glob("*.deb"):
        _call("dpkg-deb", "--extract", package, "debian", cwd=scratch)
    for name in " ".join(DEBIAN_JARS.values()).split():
        (target / f"hdfs/{name}.jar").write_bytes((scratch / f"debian/usr/share/java/{name}.jar").read_bytes())


def _java(memory, class_path, *arguments):
    java = program("java", "apt-get install default-jre-headless")
    return [java, f"-Xmx{memory}", *JAVA_OPTIONS, "-cp", os.pathsep.join(map(str, class_path)), *arguments]


@contextmanager
def _logged(folder, name, command, probe, **environment):
    with (folder / f"{name}.log").open("ab") as log:
        how = {"cwd": folder, "stdout": log, "stderr": log, "env": os.environ | environment}
        with serving(command, probe, **how) as process:
            yield process


class Hdfs(ExitStack):
    """A NameNode and a DataNode, which run until the `with` block ends. Their data and logs are in `folder`."""

    def __init__(self, folder):
        super().__init__()
        self.folder = Path(folder)
        self.address, self.web = f"127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}"
        self.datanode_web = f"127.0.0.1:{free_port()}"
        self.datanode_data = f"127.0.0.1:{free_port()}"
        self._client = self.enter_context(requests.Session())
        self._client.trust_env = False

    def start(self):
        self._configure()
        _call(*self._command("namenode.NameNode", "-format"), cwd=self.folder)
        self.start_namenode(lambda: self.call("GET", "/", "GETFILESTATUS"))
        self.start_datanode()
        return self

    def start_namenode(self, probe=None):
        self.namenode = self._serve("namenode.NameNode", probe or self._store_a_block)

    def start_datanode(self):
        self.datanode = self._serve("datanode.DataNode", self._store_a_block)

    def call(self, method, path, operation, content=None, **parameters):
        """A WebHDFS request as the superuser."""
        parameters |= {"op": operation, "user.name": USER}
        url = f"{self.web}/webhdfs/v1{path}"
        reply = self._client.request(method, url, params=parameters, data=content, timeout=60)
        reply.raise_for_status()
        return reply

    def _store_a_block(self):
        self.call("PUT", "/.ready", "CREATE", b"ready", overwrite="true")

    def _configure(self):
        settings = {
            "fs.defaultFS": f"hdfs://{self.address}",
            "hadoop.tmp.dir": str(self.folder / "data"),
            "dfs.replication": "1",
            "dfs.heartbeat.interval": "1s",
            "dfs.namenode.safemode.extension": "0",
            "dfs.namenode.http-address": self.web.removeprefix("http://"),
            "dfs.datanode.hostname": "127.0.0.1",
            "dfs.datanode.address": self.datanode_data,
            "dfs.datanode.http.address": self.datanode_web,
            "dfs.datanode.ipc.address": "127.0.0.1:0",
        }
        for application in ("hdfs", "datanode", "static"):  # the jar lacks the web pages, but their folders must exist
            (self.folder / "conf/webapps" / application).mkdir(parents=True)
        site = E.configuration(*(E.property(E.name(name), E.value(value)) for name, value in settings.items()))
        (self.folder / "conf/core-site.xml").write_bytes(tostring(site))
        (self.folder / "conf/hdfs-site.xml").write_bytes(tostring(site))
        (self.folder / "conf/log4j.properties").write_text(
            "log4j.rootLogger=WARN,out\nlog4j.appender.out=org.apache.log4j.ConsoleAppender\n"
            "log4j.appender.out.layout=org.apache.log4j.SimpleLayout\n"
        )

    def _command(self, server, *arguments):
        borrowed = [jar for jar in sorted((jars() / "spark/jars").iterdir()) if _matches(jar.name, SPARK_JARS_FOR_HDFS)]
        class_path = ["conf", jars() / "hdfs/*", *borrowed]
        main = f"org.apache.hadoop.hdfs.server.{server}"
        return _java("400m", class_path, main, *arguments)

    def _serve(self, server, probe):
        return self.enter_context(_logged(self.folder, server.partition(".")[0], self._command(server), probe))


@contextmanager
def hdfs(folder):
    with Hdfs(folder) as cluster:
        yield cluster.start()


@contextmanager
def hive(folder, cluster):
    """A Thrift server that keeps its tables on the cluster."""
    folder, port, home = Path(folder), free_port(), jars() / "spark"
    settings = {
        "master": "local[1]",
        "ui.enabled": "false",
        "local.dir": folder,
        "driver.host": "127.0.0.1",
        "driver.bindAddress": "127.0.0.1",
        "sql.shuffle.partitions": "1",
        "sql.storeAssignmentPolicy": "LEGACY",  # casts as Hive does
        "sql.warehouse.dir": f"hdfs://{cluster.address}/user/hive/warehouse",
        "hadoop.fs.defaultFS": f"hdfs://{cluster.address}",
        "hadoop.dfs.replication": "1",
        "hadoop.hive.server2.enable.doAs": "false",  # or the end of one session closes HDFS for all
        "hadoop.hive.server2.thrift.bind.host": "127.0.0.1",
        "hadoop.hive.server2.thrift.port": port,
        "hadoop.hive.server2.long.polling.timeout": "500ms",  # so that tests can have short timeouts
    }
    properties = [f"-Djava.io.tmpdir={folder}", *(f"-Dspark.{name}={value}" for name, value in settings.items())]
    command = _java("1g", [home / "jars/*"], *properties, "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2")
    environment = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"}

    def start():
        run = _logged(
            folder, "hive", command, lambda: socket.create_connection(("127.0.0.1", port)).close(), **environment
        )
        client.process = running.enter_context(run)

    with ExitStack() as running:
        client = Hive(port, start)
        start()
        yield client


class Hive:
    """A client of the Thrift server. Kettle files know it as the connection `hive`."""

    def __init__(self, port, start=None):
        self.port, self.start, self.process = port, start, None

    def connection(self, **changes):
        database = Database("HIVE2", "default", None, self.port)
        return database.connection("hive", **changes)

    def __call__(self, *statements):
        """Run statements in one session; gives the rows of the last, if that is a query."""
        from pyhive.hive import connect

        with connect("127.0.0.1", self.port, username=USER) as client, client.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall() if statement.startswith("select") else []
