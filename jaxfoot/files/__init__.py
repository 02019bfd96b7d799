"""Writing files so that neither a failure nor a slip of the hand loses one."""

from jaxfoot.files import kinds
from jaxfoot.files.kinds import PICTURE_SUFFIXES, TABLE_SUFFIXES, Kind
from jaxfoot.files.locks import hold_folder
from jaxfoot.files.outputs import Output, claim
from jaxfoot.files.staging import PathLike, atomic, check_place, scratch_folder
from jaxfoot.files.writers import write_figure, write_table

__all__ = [
    "PICTURE_SUFFIXES",
    "TABLE_SUFFIXES",
    "Kind",
    "Output",
    "PathLike",
    "atomic",
    "check_place",
    "claim",
    "hold_folder",
    "kinds",
    "scratch_folder",
    "write_figure",
    "write_table",
]
