"""What asyncmy's row parser gains over PyMySQL's, in CPU seconds of the client.

python -m benchmarks.mysql_rows [ROWS]
"""

import sys
import time
from contextlib import closing

import pymysql

from pykitchen.db.mysql import driver as mysql_driver
from tests.support import servers

FIELDS = "seq, concat('customer ', seq), 'São Paulo', seq / 100, nullif(seq % 7, 0), from_unixtime(seq)"


def with_pymysql(driver, cursor):
    return sum(map(len, iter(lambda: list(cursor.fetchmany(10_000)), [])))


def with_asyncmy(driver, cursor):
    return sum(map(len, mysql_driver.rows(driver, cursor, decode=True)))


def main():
    rows = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with servers.mariadb() as port, servers.new_database("mariadb", port) as database:
        login = {"host": "127.0.0.1", "port": port, "user": servers.USER, "password": servers.PASSWORD}
        with closing(mysql_driver.connect(login | {"database": database.name}, insist_on_tls=False)) as driver:
            for read in (with_pymysql, with_asyncmy):
                with driver.cursor(pymysql.cursors.SSCursor) as cursor:
                    start = time.process_time()
                    cursor.execute(f"select {FIELDS} from seq_1_to_{rows}")
                    count = read(driver, cursor)
                    print(f"{read.__name__}: {count:,} rows in {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
