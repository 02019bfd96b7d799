"""Videos of a moment, a run or a reel of runs, and of any play that is given as arrays."""

from jaxfoot.report.video.animation import BALL, Agent, Animation, Arrow, Futures, Shading
from jaxfoot.report.video.matches import write_video
from jaxfoot.report.video.writing import Video, write_animation, write_still

__all__ = [
    "BALL",
    "Agent",
    "Animation",
    "Arrow",
    "Futures",
    "Shading",
    "Video",
    "write_animation",
    "write_still",
    "write_video",
]
