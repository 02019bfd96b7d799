// The viewer: what it says about a run, its controls and its clock.

const VIEWS = {
  off: ["Off", "The play as it was tracked."],
  mp: [
    "Everyone",
    "Where the model expected everyone to go, knowing only the play up to half a second before the run reached full stride.",
  ],
  cmp1: ["Players", "Where the model expected the players to go, knowing where the ball went."],
  cmp2: [
    "Defence",
    "Where the model expected the defence to go, knowing what the attack and the ball did.",
  ],
  cmp3: [
    "Attack",
    "Where the model expected the attack to go, knowing what the defence and the ball did.",
  ],
  cmp4: ["Ball", "Where the model expected the ball to go, knowing what the players did."],
  pull: ["Without the run"],
};

function explain(run, replay, name) {
  if (!run) return "";
  if (!replay) return "This replay was left out to keep the page small.";
  if (replay.trainedOn)
    return "No forecast here: the model learned from these minutes. To see the others, choose Show: With a forecast.";
  if (!run.forecast) return "No forecast here: too little was tracked just before this run.";
  if (name !== "pull") return VIEWS[name][1];
  const view = replay.views.pull;
  const defender = (row) => players[matches[run.match].squad[view.who[row] - 1]];
  const drawn = drawnRows(view).map((row) => {
    const { anonymous, name } = defender(row);
    return `${anonymous ? "an unidentified player" : name} by ${view.metres[row].toFixed(1)} m`;
  });
  return [
    html(
      "b",
      {},
      `This run is expected to draw ${new Intl.ListFormat("en-GB").format(drawn) || "nobody far"}. `,
    ),
    "The outlines are the forecast had the runner only jogged with the team.",
  ];
}

/** Returns a function that shows a run, and plays it if asked. */
function viewer() {
  const [scrub, playButton, views] = ["scrub", "play", "views"].map(byId);
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  let run, replay, shown, request, latest;
  let [time, wanted] = [0, undefined];

  const viewName = () =>
    [wanted, "pull", "mp", ...Object.keys(replay?.views ?? {})].find(
      (name) => name === "off" || replay?.views[name],
    );

  function seek(to) {
    time = clamp(to, replay.first, replay.last);
    shown.show(time);
    scrub.value = time;
    scrub.ariaValueText = byId("clock").textContent = clock(
      replay.origin + time * report.stepSeconds,
    );
  }

  function pause() {
    cancelAnimationFrame(request);
    request = undefined;
    playButton.textContent = "Play";
  }

  /** The last moment of the run that a forecast still covers: the most telling still picture. */
  function keyMoment() {
    return Math.min(
      Math.floor(replay.end),
      Object.values(replay.views)[0]?.paths[0].length ?? Infinity,
    );
  }

  function play() {
    if (time >= replay.last || time === keyMoment()) seek(replay.first);
    let before;
    playButton.textContent = "Pause";
    request = requestAnimationFrame(function advance(now) {
      seek(time + ((now - (before ?? now)) / 1000 / report.stepSeconds) * byId("speed").value);
      before = now;
      if (time < replay.last) request = requestAnimationFrame(advance);
      else {
        pause();
        seek(keyMoment());
      }
    });
  }

  function draw() {
    const name = viewName();
    const view = replay?.views[name];
    const options = {
      allRanges: byId("all-ranges").checked,
      wholePitch: byId("whole-pitch").checked,
    };
    shown = run
      ? scene(run, replay, view, options)
      : { field: pitch(matches[0].pitch, "An empty pitch") };
    byId("stage").replaceChildren(shown.field);
    byId("explanation").replaceChildren(...[explain(run, replay, name)].flat());
    byId("heading").textContent = run ? `${run.player.team.name} attack →` : "";
    byId("key").classList.toggle("plain", !view);
    byId("estimated-key").hidden = !replay?.estimated.some((changes) => changes.length);
    byId("pull-key").hidden = !view?.drawn;
    for (const part of byId("key").querySelectorAll(".ranged")) part.hidden = !view?.radii;
    if (replay) seek(time);
  }

  function offerViews() {
    const names = Object.keys(VIEWS).filter(
      (name) => run?.forecast && (name === "off" || replay.views[name]),
    );
    const choice = (name) => {
      const input = html("input", { type: "radio", name: "view", value: name });
      input.checked = name === viewName();
      return html("label", {}, input, VIEWS[name][0]);
    };
    views.replaceChildren(views.firstElementChild, ...names.map(choice));
    views.style.visibility = names.length ? "" : "hidden";
  }

  function caption() {
    byId("run-title").replaceChildren(
      ...(run
        ? [badge(run.player.team.kit), `${run.who}: ${run.name.toLowerCase()}`]
        : ["No run to show"]),
    );
    const facts = run && [
      matches.length > 1 && matches[run.match].name,
      `${periodName(run.period)}, ${clock(run.start)}`,
      `${whole(run.distance)} m in ${run.duration.toFixed(1)} s`,
      `${run.speed.toFixed(1)} km/h`,
      `type ${run.type}`,
    ];
    byId("run-facts").textContent =
      facts?.filter(Boolean).join(" · ") ?? "Clear a filter to see more.";
  }

  function setTimeline() {
    scrub.disabled = playButton.disabled = byId("run-span").hidden = !replay;
    byId("clock").textContent = "";
    if (!replay) return;
    [scrub.min, scrub.max, time] = [replay.first, replay.last, keyMoment()];
    const share = (step) =>
      (100 * (Math.min(step, replay.last) - replay.first)) / (replay.last - replay.first);
    byId("run-span").className = `kit-${run.player.team.kit}`;
    byId("run-span").style.insetInline = `${share(replay.start)}% ${100 - share(replay.end)}%`;
  }

  playButton.addEventListener("click", () => (request ? pause() : play()));
  scrub.addEventListener("input", () => {
    pause();
    seek(Number(scrub.value));
  });
  views.addEventListener("change", (event) => {
    wanted = event.target.value;
    draw();
  });
  byId("key").addEventListener("change", draw);

  return async (chosen, andPlay) => {
    latest = chosen;
    const loaded = chosen?.replay && (await loadReplay(chosen));
    if (latest !== chosen) return;
    pause();
    [run, replay] = [chosen, loaded];
    caption();
    setTimeline();
    offerViews();
    draw();
    if (!andPlay) return;
    byId("stage").scrollIntoView({ block: "nearest" });
    if (replay && !calm.matches) play();
  };
}
