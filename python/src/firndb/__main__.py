"""python -m firndb import-arcticdb URI LIBRARY --store URL"""

import argparse
import os
import re
import sys

from .errors import FirnError
from .store import Store


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m firndb")
    summary = "Bring over a library of ArcticDB, with its versions and snapshots. Run it again to resume or catch up."
    importing = parser.add_subparsers(required=True).add_parser("import-arcticdb", help=summary, description=summary)
    importing.add_argument("uri", metavar="URI", help="as ArcticDB takes it, such as lmdb:///var/arctic")
    importing.add_argument("source", metavar="LIBRARY", help="the library in ArcticDB")
    importing.add_argument(
        "--store", default=os.getenv("FIRN_STORE") or "./.firn", help="a folder, or an s3://, az:// or gs:// URL"
    )
    importing.add_argument("--app", default=os.getenv("FIRN_APP") or "default", help="the application in Firn")
    importing.add_argument("--library", help="the library in Firn (default: the same name)")
    importing.add_argument("--encoding", choices=["packed", "plain"], help="of a new library (default: packed)")
    return parser.parse_args()


def _import(given: argparse.Namespace) -> None:
    from arcticdb import Arctic

    from .from_arcticdb import Import

    store, name = Store(given.store, given.app), given.library or given.source
    source = Arctic(given.uri).get_library(given.source)
    work = Import(source, store.library(name, create=True, encoding=given.encoding, dedup=True))
    print("The number of each version in ArcticDB -> in Firn:")
    for line in work.run():
        print(line, flush=True)
    print("\nThese did not come over as they were:" if work.losses else "\nEverything came over.")
    for loss in work.losses:
        print(f"- {loss}")


def main() -> None:
    given = _arguments()
    try:
        _import(given)
    except ModuleNotFoundError as error:
        sys.exit(f"firndb: The import needs {error.name}. Install it with: pip install arcticdb")
    except KeyboardInterrupt:
        sys.exit("firndb: Stopped. Run the same command again to go on.")
    except Exception as error:
        # ArcticDB's URIs hold credentials, and its messages may quote them.
        text = re.sub(r"(?i)(secret|access|key|signature|sig|token)=[^&;\s]+|//[^/\s]+@", "…", str(error))
        sys.exit(f"firndb: {text if isinstance(error, FirnError) else f'{type(error).__name__}: {text}'}")


if __name__ == "__main__":
    main()
