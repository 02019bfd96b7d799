import json

from bench.__main__ import main

SMALL = "batch = 1\n[network]\nwidth = 8\n"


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


def test_gap_filling_is_scored_beside_interpolation(short_match_file, capsys):
    main(["gaps", str(short_match_file)])
    (row,) = (line for line in capsys.readouterr().out.splitlines() if "Players | 0 to 6" in line)
    gaps, ours, linear, *_ = map(float, row.strip("| ").split("|")[2:])
    assert gaps > 100 and 0 < ours < linear
