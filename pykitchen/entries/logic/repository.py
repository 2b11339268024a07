"""Check if connected to repository.

>>> passes(entry("CONNECTED_TO_REPOSITORY"))  # this job is run from a file
False
"""

from pykitchen.api import NOTHING, Entry, KettleError, Result, Tags, always, tag


class Settings(Tags):
    checks_name: bool = tag("isspecificrep", "It must be one particular repository.")
    name: str = tag("repname", "That repository.", variables=True)
    checks_user: bool = tag("isspecificuser", "One particular user must be logged in, if the repository has users.")
    user: str = tag("username", "That user.", variables=True)


class ConnectedToRepository(Entry[Settings]):
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        repository = self.context.library.repository
        if repository is None:
            raise KettleError("The job was not started from a repository")
        if settings.checks_name and settings.name != repository.name:
            raise KettleError(f"The repository is [{repository.name}], not [{settings.name}]")
        if settings.checks_user and repository.user and settings.user != repository.user:
            raise KettleError(f"The repository's user is [{repository.user}], not [{settings.user}]")
        return previous.passed()
