"""What maintenance and seals give. Each class has the fields of the TypeScript type of its name, in snake case."""

from dataclasses import dataclass
from datetime import datetime

from .results import PruneResult, Result


@dataclass(frozen=True)
class Problem(Result):
    symbol: str | None
    key: str | None
    problem: str


@dataclass(frozen=True)
class Freed(Result):
    objects: int
    bytes: int


@dataclass(frozen=True)
class Compacted(Result):
    symbol: str
    segments_before: int
    segments_after: int
    version_keys_merged: int
    segments_converted: int | None
    segments_trimmed: int | None


@dataclass(frozen=True)
class CompactReport(Result):
    ok: bool
    problems: list[Problem]
    skipped: str | None
    dry_run: bool
    compacted: list[Compacted]
    busy: list[str]


@dataclass(frozen=True)
class Swept(Freed):
    symbol: str


@dataclass(frozen=True)
class Left(Swept):
    reason: str


@dataclass(frozen=True)
class Deferred(Result):
    symbol: str
    retry_at: datetime


@dataclass(frozen=True)
class SweepReport(Freed):
    ok: bool
    problems: list[Problem]
    skipped: str | None
    dry_run: bool
    swept: list[Swept]
    seals: Freed
    transactions: Freed | None
    branches: Freed | None
    deferred: list[Deferred]
    left: list[Left]
    notes: int


@dataclass(frozen=True)
class VerifyProblem(Problem):
    versions: list[int]
    snapshots: list[str]
    branches: list[str]


@dataclass(frozen=True)
class VerifyReport(Freed):
    ok: bool
    problems: list[VerifyProblem]
    symbols: int


@dataclass(frozen=True)
class RepairReport(Result):
    symbol: str
    dry_run: bool
    fault: str | None
    repaired: bool
    latest: int | None
    versions: int
    choices: list[str]


@dataclass(frozen=True)
class SymbolUsage(Result):
    symbol: str
    live: int
    historical: int
    staged: int
    reclaimable: int


@dataclass(frozen=True)
class TransactionUsage(Result):
    committed: int
    aborted: int


@dataclass(frozen=True)
class BranchUsage(Result):
    name: str
    bytes: int


@dataclass(frozen=True)
class UsageReport(Result):
    ok: bool
    problems: list[Problem]
    symbols: list[SymbolUsage]
    transactions: TransactionUsage | None
    branches: list[BranchUsage]


@dataclass(frozen=True)
class UpgradeReport(Result):
    from_: int
    to: int


@dataclass(frozen=True)
class SealReport(Result):
    snapshot: str
    witness: str
    entries: int
    rounds: int
    resumed_rounds: int


@dataclass(frozen=True)
class AuditProblem(Problem):
    kind: str


@dataclass(frozen=True)
class AuditReport(Result):
    ok: bool
    objects: int
    problems: list[AuditProblem]


@dataclass(frozen=True)
class Place(Result):
    application: str
    library: str
    branch: str | None


@dataclass(frozen=True)
class PlacedProblem(Place, Problem):
    pass


@dataclass(frozen=True)
class Maintained(Place):
    prune: PruneResult | None
    compact: CompactReport | None
    sweep: SweepReport | None


@dataclass(frozen=True)
class MaintainReport(Result):
    ok: bool
    problems: list[PlacedProblem]
    libraries: list[Maintained]


@dataclass(frozen=True)
class ClearedCache(Result):
    entries: int
    bytes: int


@dataclass(frozen=True)
class ExportedTable(Result):
    symbol: str
    version: int
    url: str
    iceberg: str
    files_written: int


@dataclass(frozen=True)
class ExportResult(Result):
    tables: list[ExportedTable]
    deleted: list[str]
