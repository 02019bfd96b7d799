"""The one exception that a user's mistake raises."""


class JaxfootError(ValueError):
    """Bad input. The message names the cause and the remedy."""


def require_version(what: str, found: object, newest: int) -> None:
    """Refuse a stored file whose format this release does not know."""
    if not isinstance(found, int) or found < 1:
        raise JaxfootError(f"{what} has no valid format version; it is damaged, so make it again.")
    if found > newest:
        raise JaxfootError(
            f"{what} has format version {found}, and this jaxfoot reads up to {newest}. "
            "Upgrade jaxfoot to open it."
        )
