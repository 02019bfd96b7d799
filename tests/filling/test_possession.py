import numpy as np

import jaxfoot
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import possession_chance, summarise


def test_with_no_ball_possession_comes_with_a_chance_that_means_something():
    truth = simulate(5, minutes=8, frame_rate=5).match
    table = truth.to_frame().query("team != 'ball'").drop(columns="possession")
    match = jaxfoot.read(table)
    chance, right = possession_chance(match), match.possession == truth.possession
    sure, unsure = (truth.in_play & chosen for chosen in (chance > 0.8, chance < 0.65))
    assert right[sure].mean() > 0.9 > right[unsure].mean() + 0.1
    assert "Expect it to be right in about" in " ".join(summarise(match)["notes"])
    np.testing.assert_allclose(possession_chance(match.take(slice(400))), chance[:400])
