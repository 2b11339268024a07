from tests.support.kettle import run, tuples
from tests.support.repository import PASSWORD, TO_RESULT, Repository, calls


def test_a_worker_runs_what_a_repository_holds(cluster, postgresql):
    etl = Repository(postgresql)
    where = "GetVariable", {"field_name": "task", "field_variable": "${Internal.Cluster.Task}", "field_type": "String"}
    etl.transformation("/a/where", where, TO_RESULT)
    etl.job("/a/inner", calls("${Internal.Entry.Current.Directory}", "where"))
    etl.job("/main", ("JOB", {"dir_path": "/a", "name": "inner", "slave_server_name": "any"}))
    [(task,)] = tuples(run("repository://etl/main.kjb", cluster=cluster, login=("admin", PASSWORD)))
    assert "${" not in task
