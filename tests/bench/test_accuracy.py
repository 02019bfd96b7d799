import json

import pytest

from bench.__main__ import main
from bench.accuracy.real_tables import between

SMALL = "batch = 1\n[network]\nwidth = 8\n"


@pytest.mark.slow
def test_both_tables_run_and_keep_their_rows(short_match_file, tmp_path, capsys):
    import jaxfoot
    from jaxfoot.synthetic import simulate

    jaxfoot.write(simulate(seed=5, minutes=1, frame_rate=10).match, tmp_path / "test.parquet")
    five_agents = "heads = 1\nhidden = 8\nhistory = 10\nhorizon = 10\n"
    (tmp_path / "synthetic.toml").write_text(f"steps = 2\n{SMALL}{five_agents}")
    (tmp_path / "lstm.toml").write_text(f"arch = 'lstm'\n{SMALL}")
    command = ["accuracy", "--only", "synthetic-cmp1", "velocity", "lstm", "--seconds", 0.01]
    command += ["--train", short_match_file, "--test", tmp_path / "test.parquet"]
    command = [str(word) for word in [*command, "--configs", tmp_path, "-o", tmp_path]]
    main(command)
    printed = capsys.readouterr().out
    score = json.loads((tmp_path / "lstm.json").read_text())["scores"]["tasks"]["mp"]["ball"]["ade"]
    assert f"| {score:.2f} |" in printed and "| `paper` | CMP1 |" in printed
    assert (tmp_path / "real.png").exists() and (tmp_path / "synthetic.png").exists()

    main([*command, "--no-pictures"])
    assert capsys.readouterr() == (printed, "")

    # A finished model gives the same row without training.
    main([*command, "--no-pictures", "--trained", f"lstm={tmp_path / 'lstm'}"])
    assert capsys.readouterr() == (printed, "lstm...\n")
    with pytest.raises(SystemExit):
        main([*command, "--trained", f"velocity={tmp_path / 'lstm'}"])
    assert "the row velocity is a `lstm`" in capsys.readouterr().err


def test_models_are_compared_in_pairs_from_the_worst_to_the_best():
    errors = {"best": [1, 2, 4], "worst": [2, 4, 8], "uneven": [4, 2, 2]}
    rows = {
        name: {"stretches": {"ball": {"ade": totals, "positions": [1, 1, 1]}}}
        for name, totals in errors.items()
    }
    header, _, uneven, best = between(rows, "ball", "ade").splitlines()
    assert header == "| ADE over | `worst` | `uneven` |"
    assert uneven.startswith("| `uneven` | 0.57 (0.25 to ")
    assert best.startswith("| `best` | 0.50 (0.50 to 0.50) | 0.88 (")


def test_gap_filling_is_scored_beside_interpolation(short_match_file, capsys):
    main(["gaps", str(short_match_file)])
    (row,) = (line for line in capsys.readouterr().out.splitlines() if "Players | 0 to 6" in line)
    gaps, ours, linear, *_ = map(float, row.strip("| ").split("|")[2:])
    assert gaps > 100 and 0 < ours < linear
