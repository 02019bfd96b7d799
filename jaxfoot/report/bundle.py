"""Joining scripts and styles for a page. Scripts become one module, and share its scope."""

import base64
import hashlib
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")
PITCH_SCRIPTS = tuple(
    ASSETS / "pitch" / f"{name}.js" for name in ("dom", "tracks", "stage", "layers", "playback")
)
"""The pitch, its markers and paths, and the playback controls. They know no page's data."""
PITCH_STYLES = tuple(ASSETS / "pitch" / f"{name}.css" for name in ("controls", "pitch"))


def joined(*files: Path) -> str:
    """The files' text, in order."""
    return "\n".join(file.read_text("utf-8") for file in files)


def script_hash(script: str) -> str:
    """What a content security policy names an inline script by."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"
