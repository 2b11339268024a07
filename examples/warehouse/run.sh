#!/bin/sh
# Starts MariaDB, HDFS and a Thrift server on loopback, runs the job twice, shows Hive's rows, and stops the servers.
bin=$(cd "$(dirname "$0")/../../bin" && pwd)
PYKITCHEN_EXTRAS=dev,hadoop
. "$bin/environment.sh"
cd "$bin/.." && exec "$python" -m examples.warehouse.demo
