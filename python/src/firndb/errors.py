class FirnError(Exception):
    """Every failure of Firn's own. `code` is the one that the TypeScript library gives, such as "E_NO_SUCH_SYMBOL"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


class MissingObjectError(FirnError):
    """It is damage only if the ref or the snapshot that led to the object is still the same."""


def invalid(message: str) -> FirnError:
    return FirnError("E_INVALID_ARGUMENT", message)


def damaged(key: str, problem: str) -> FirnError:
    return FirnError("E_CORRUPT", f"The object {key} {problem}. Run `firn verify`.")


def missing(key: str) -> MissingObjectError:
    return MissingObjectError("E_CORRUPT", f"The object {key} is missing. Run `firn verify`.")
