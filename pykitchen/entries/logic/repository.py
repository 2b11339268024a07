"""Check if connected to repository."""

from pykitchen.api import NOTHING, Entry, KettleError, Result, Tags, always, tag


class Settings(Tags):
    checks_name: bool = tag("isspecificrep", "It must be one particular repository.")
    name: str = tag("repname", "That repository.", variables=True)
    no_effect = ("isspecificuser", "username")  # a file repository has no users


class ConnectedToRepository(Entry[Settings]):
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        s, repository = self.settings, self.context.library.repository
        if repository is None:
            raise KettleError("The job was not started from a repository")
        if s.checks_name and s.name != repository.name:
            raise KettleError(f"The repository is [{repository.name}], not [{s.name}]")
        return previous.passed()
