"""Maintenance, exports and seals, which in TypeScript are functions of a library."""

from typing import Protocol, Unpack, cast

from . import options as o
from .arguments import sent
from .client.request import call
from .client.targets import Path, path_here
from .client.wire import Callback, Json
from .reader import Reader
from .reports import (
    AuditReport,
    CompactReport,
    ExportResult,
    RepairReport,
    SealReport,
    SweepReport,
    UpgradeReport,
    UsageReport,
    VerifyReport,
)
from .results import built

Entries = list[dict[str, Json]]


class RequestBatch(Protocol):
    def fetch(self, entries: Entries) -> list[str]:
        """A token for each entry."""


class Registrar(Protocol):
    def has(self, entries: Entries) -> list[bool]:
        """Whether it has each entry's token."""

    def submit(self, entries: Entries) -> None:
        """Keeps the tokens durably. A repeat must do no harm."""


class Upkeep(Reader):
    def compact(self, **options: Unpack[o.Compact]) -> CompactReport:
        """Merges small segments. It makes no version, and changes no answer."""
        return built(CompactReport, self._call("compact", [], options, o.Compact, changes=True))

    def sweep(self, **options: Unpack[o.Sweep]) -> SweepReport:
        """Frees the space of what has been deleted for longer than the grace period."""
        return built(SweepReport, self._call("sweep", [], options, o.Sweep, changes=True))

    def export_tables(self, target: Path, **options: Unpack[o.Export]) -> ExportResult:
        """Brings a mirror up to date, in which each symbol is a Delta table and an Iceberg table."""
        reply = self._call("exportTables", [path_here("store", target)], options, o.Export, changes=True)
        return built(ExportResult, reply)

    def verify(self, **options: Unpack[o.Verify]) -> VerifyReport:
        return built(VerifyReport, self._call("verify", [], options, o.Verify))

    def repair(self, symbol: str, **options: Unpack[o.Repair]) -> RepairReport:
        return built(RepairReport, self._call("repair", [symbol], options, o.Repair, changes=True))

    def usage(self, **options: Unpack[o.EachSymbol]) -> UsageReport:
        return built(UsageReport, self._call("usage", [], options, o.EachSymbol))

    def upgrade(self) -> UpgradeReport:
        """Raises the library to the newest format, which older releases refuse."""
        return built(UpgradeReport, call(self._on, "upgrade", changes=True))

    def seal(
        self,
        snapshot: str,
        *,
        request_batch: RequestBatch | None = None,
        registrar: Registrar | None = None,
        **options: Unpack[o.Long],
    ) -> SealReport:
        """Hashes all that a snapshot holds, and gives a witness by which `audit` finds any later change."""
        wanted = sent(options, o.Long)
        if request_batch:
            wanted["requestBatch"] = {"fetch": Callback(lambda args: request_batch.fetch(cast(Entries, args[0])))}
        if registrar:
            wanted["registrar"] = {
                "has": Callback(lambda args: registrar.has(cast(Entries, args[0]))),
                "submit": Callback(lambda args: registrar.submit(cast(Entries, args[0]))),
            }
        return built(SealReport, call(self._on, "seal", [snapshot], wanted, changes=True))

    def audit(self, snapshot: str, **options: Unpack[o.Audit]) -> AuditReport:
        return built(AuditReport, self._call("audit", [snapshot], options, o.Audit))
