"""How the user wants strategies and judges to be run."""

from dataclasses import dataclass

from blindtest.records.base import Amount, Positive, check_value


@dataclass(frozen=True, kw_only=True)
class Options:
    jobs: int | None = None
    """How many calls run at once. By default each engine chooses."""
    cluster: str | None = None
    """The address of a Dask scheduler to spread the calls over, or "local" to start one."""
    sandbox: bool = True
    allow: tuple[str, ...] = ()
    """Requests that are granted for this command alone."""
    corpus_versions: tuple[str, ...] = ()
    """Each `NAME=VERSION` that a source in a database is at now, where that is not the imported one."""
    max_cost: float | None = None
    """Stop once strategies and judge together have cost this much, resumed work included."""
    errors_as_wrong: bool = False
    """Finish an attempt whose strategy keeps failing on some cases, and count those as wrong."""

    def __post_init__(self) -> None:
        check_value(self.jobs, Positive | None, "jobs")
        check_value(self.allow, tuple[str, ...], "allow")
        check_value(self.corpus_versions, tuple[str, ...], "corpus_versions")
        check_value(self.max_cost, Amount | None, "max_cost")


class DryRun(Options):
    """For estimates. No call is made, so no key is needed."""

    @classmethod
    def of(cls, options: Options) -> "DryRun":
        """With all that bears on what would be asked, and nothing of how."""
        return cls(sandbox=options.sandbox, allow=options.allow, corpus_versions=options.corpus_versions)
