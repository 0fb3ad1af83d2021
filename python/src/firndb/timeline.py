"""Which entry of a log answers for a past time, by the format's rules for names that have held several tables."""

from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from .records import Entry, Move, Version


@dataclass
class Stay:
    carried: list[Entry] = field(default_factory=list)
    own: list[Entry] = field(default_factory=list)
    moved_to: Move | None = None


def entry_at(
    log: list[Entry], live: dict[int, Version], ms: int, *, is_known: bool
) -> tuple[Entry | None, Move | None]:
    """The entry, and the rename that has since taken its table away."""
    starts = [at for at, entry in enumerate(log) if entry.repeated and not (at and log[at - 1].repeated)]
    entries = _with_repeats_applied(log[starts[-1] if starts else 0 :])
    # Nothing is known before a live version that came earlier.
    unknown = next((number for number, each in live.items() if is_known and each.known_at_ms > ms), None)
    before = takewhile(lambda entry: not entry.issued or entry.issued.version != unknown, entries)
    by_then = {id(entry) for entry in before if (entry.known_at_ms if is_known else entry.time_ms) <= ms}
    if is_known:
        by_then -= {id(entry) for previous, entry in pairwise(entries) if _tells_nothing_new(entry, previous)}

    stays = _stays(entries)
    current = stays[-1].carried + stays[-1].own
    own = [(stay, entry) for stay in stays for entry in stay.own if id(entry) in by_then]
    of_current = next((entry for entry in reversed(current) if id(entry) in by_then), None)
    if not own or not _holds_table(own[-1][1]):
        return of_current, None
    stay, entry = own[-1]
    if stay.moved_to:
        has_returned = any(each.moved_from == stay.moved_to.id for each in current)
    else:
        is_live = of_current is not None and of_current.latest in live
        has_returned = is_live and _has_returned_unrecorded(entry, stay, stays[-1])
    return (of_current, None) if has_returned else (entry, stay.moved_to)


def _holds_table(entry: Entry) -> bool:
    return not entry.absent and (entry.clears or entry.latest is not None or entry.tombstone_all is None)


def _has_returned_unrecorded(entry: Entry, stay: Stay, current: Stay) -> bool:
    """Format 2 records no rename. But the table's arrival elsewhere restates a version, at the time of the delete."""
    left_ms = next((each.time_ms for each in stay.own[stay.own.index(entry) :] if each.absent), None)
    return any(
        each.time_ms == left_ms and each.issued and each.issued.committed_at_ms < each.time_ms
        for each in current.carried
    )


def _with_repeats_applied(log: list[Entry]) -> list[Entry]:
    """Format 2 marks the entries that a copy sends again only as carried. They replace all before them."""
    entries: list[Entry] = []
    run: list[Entry] = []
    for entry in log:
        if entry.commit_id == "carried":
            run.append(entry)
            continue
        starts_over = run and not entry.moved_from and any(each.time_ms == run[0].time_ms for each in entries)
        if starts_over and _holds_table(entries[-1]) == _holds_table(run[-1]):
            entries, run = _restored(entries, run), []
        entries += [*run, entry]
        run = []
    return entries + run


def _restored(before: list[Entry], run: list[Entry]) -> list[Entry]:
    """A repeat issues only the versions that the copy lacked, and does not say which entries came from another name."""
    issued = {(each.time_ms, each.latest): each.issued for each in before if each.issued}
    entries = [
        replace(each, commit_id="repeated", issued=each.issued or issued.get((each.time_ms, each.latest)))
        for each in run
    ]
    for previous, stay in pairwise(_stays(before)):
        if stay.carried:
            _mark_arrival(entries, previous, stay)
    return entries


def _mark_arrival(entries: list[Entry], previous: Stay, stay: Stay) -> None:
    """A table that has come back has its times twice, so the search begins at the delete of the one before it."""
    vacant = list(takewhile(lambda each: not _holds_table(each), reversed(previous.own)))[::-1]
    of_delete = {each.time_ms for each in [*vacant, stay.carried[0]]}
    of_carried, arrival = {each.time_ms for each in stay.carried}, stay.own[0]
    deleted = next((at for at, each in enumerate(entries) if each.absent and each.time_ms in of_delete), -1)
    start = next((at for at in range(deleted + 1, len(entries)) if entries[at].time_ms in of_carried), None)
    if start is None:
        return
    end = next((at for at in range(start + 1, len(entries)) if entries[at].time_ms >= arrival.time_ms), len(entries))
    # A sweep may have merged the entries at either end, so they are put back.
    arrived = replace(entries[end - 1], issued=None, time_ms=arrival.time_ms, known_at_ms=arrival.known_at_ms)
    carried = [replace(each, commit_id="carried") for each in entries[start:end]]
    entries[start if deleted < 0 else deleted : end] = [*vacant, *carried, arrived]


def _tells_nothing_new(entry: Entry, previous: Entry) -> bool:
    """Such an entry may bear the time of a transaction that only read or pruned the symbol, which dates no version."""
    is_alike = (entry.latest, entry.absent) == (previous.latest, previous.absent)
    return not entry.issued and (entry.latest is not None or entry.absent) and is_alike


def _stays(entries: list[Entry]) -> list[Stay]:
    # An undelete under the old name takes a move back for good. Its entry names the move.
    taken_back = {entry.moved_from for entry in entries if entry.commit_id != "carried"}
    stays = [Stay()]
    carried: list[Entry] = []
    for entry in entries:
        if entry.commit_id == "carried":
            carried.append(entry)
            continue
        if entry.moved_to and entry.moved_to.id not in taken_back:
            stays[-1].moved_to = entry.moved_to
        if stays[-1].moved_to or carried:
            stays.append(Stay(carried))
        stays[-1].own.append(entry)
        carried = []
    return stays
