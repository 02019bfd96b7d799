// The buttons and menus, and the start of it all.

const BEST_RUNS = 15;
/** The parts of the state that neither the play nor the figures depend on. */
const QUICK = ["drawing", "keying", "bending", "pace", "notice"];

const listen = (id, event, listener) => byId(id).addEventListener(event, listener);
const group = (label, options) => options.length && html("optgroup", { label }, options);

function fillPlayers(state) {
  const actors = actorsAt(state, 0);
  const option = (actor) => new Option(calledBy(actor), actor.id);
  const byLabel = (a, b) => calledBy(a).localeCompare(calledBy(b), "en", { numeric: true });
  const attack = state.unchanged?.team ?? 0;
  const teams = [attack, 1 - attack].map((team) =>
    group(
      state.match.teams[team].name,
      actors
        .filter((actor) => actor.team === team)
        .sort(byLabel)
        .map(option),
    ),
  );
  const ball = actors.some(({ ball }) => ball) && new Option("The ball: a pass", BALL);
  byId("player").replaceChildren(
    new Option("Choose a player", ""),
    ...[ball, ...teams].filter(Boolean),
  );
}

function showControls(state, session) {
  const { drawing, view, chosen } = state;
  byId("player").value = chosen ?? "";
  if (byId("player").selectedIndex < 0) byId("player").value = "";
  byId("pace").value = runOf(drawing, chosen)?.pace ?? state.pace;
  byId("undo").disabled = !session.canUndo();
  byId("reset").disabled = !isChanged(drawing);
  byId("suggest").disabled = !state.unchanged;
  byId("zoom").setAttribute("aria-pressed", state.zoom);
  byId("another").hidden = view === "real";
  byId("from-here").hidden = view !== "real";
  const available = { real: true, unchanged: state.unchanged, changed: isChanged(drawing) };
  for (const button of byId("views").children) {
    button.setAttribute("aria-pressed", button.dataset.view === view);
    button.disabled = !available[button.dataset.view];
  }
}

function showMoment({ play, landmark }) {
  byId("moment").value = play.clock;
  if (!byId("match-time").matches(":active")) byId("match-time").value = play.frame;
  byId("match-time").setAttribute("aria-valuetext", play.clock);
  for (const id of ["runs", "passes"]) if (landmark?.menu !== id) byId(id).selectedIndex = 0;
}

/** The time line is the real play, or else the forecast's seconds. */
function loadPlayback(playback, state, time) {
  const { play, landmark, view, match } = state;
  const forecast = view !== "real" && shownForecast(state);
  const end = forecast
    ? (forecast.samples[0][0].length - 1) * forecast.step
    : Math.max(play.end, 0);
  const marked = !forecast && {
    marked: [0, landmark?.seconds ?? 0.1],
    colour: match.teams[landmark?.team]?.colour ?? "var(--navy)",
  };
  const clock = (at) => `${at < -0.05 ? "−" : "+"}${seconds(Math.abs(at))}`;
  playback.load({ start: forecast ? 0 : play.start, end, time, clock, ...marked });
}

async function fillLandmarks(session) {
  const { teams } = session.state.match;
  const lists = await ask("landmarks");
  for (const [id, noun] of [
    ["runs", "run"],
    ["passes", "pass"],
  ]) {
    const list = lists[id];
    const option = ([index, { text, value }]) =>
      new Option(value ? `${text} (${value.toFixed(1)}%)` : text, index);
    const best = [...list.entries()]
      .filter(([, { value }]) => value)
      .sort((a, b) => b[1].value - a[1].value);
    const groups = [
      group("Most valuable", best.slice(0, BEST_RUNS).map(option)),
      ...teams.map(({ name }, team) =>
        group(name, [...list.entries()].filter(([, each]) => each.team === team).map(option)),
      ),
    ];
    byId(id).replaceChildren(
      new Option(list.length ? `Jump to a ${noun}` : `No ${id} found`, ""),
      ...groups.filter(Boolean),
    );
    byId(id).disabled = !list.length;
    listen(id, "change", ({ target }) => {
      const found = list[target.value];
      if (!found) return;
      const look =
        id === "runs" ? { kind: "real", colour: teams[found.team].colour } : { kind: "kick" };
      const chosen = id === "runs" ? found.player : undefined;
      const [landmark, drawing] = [{ ...found, menu: id, look }, { team: TEAMS[found.team] }];
      session.goTo({ frame: found.frame }, { drawing, landmark, chosen, view: "real" });
    });
  }
}

function listenToControls(playback, session, stepBy) {
  const { state, set } = session;
  listen("earlier", "click", () => stepBy(-1));
  listen("later", "click", () => stepBy(1));
  listen("moment", "focus", ({ target }) => target.select());
  listen("moment", "change", ({ target }) =>
    session.goTo({ clock: target.value.trim() || state.play.clock }),
  );
  listen("match-time", "input", ({ target }) => session.goTo({ frame: Number(target.value) }));
  listen("from-here", "click", () =>
    session.goTo({ period: state.play.period, time: state.play.time + playback.time() }),
  );
  listen("player", "change", ({ target }) =>
    set({ chosen: target.value || undefined, bending: false, problem: undefined }),
  );
  listen("attack", "change", ({ target }) =>
    session.draw({ ...state.drawing, team: TEAMS[target.value], pass_to: null }),
  );
  listen("pace", "change", ({ target: { value: pace } }) => {
    const run = runOf(state.drawing, state.chosen);
    set({ pace });
    if (run) session.draw(withRoute(state.drawing, run.player, run.route, pace));
  });
  for (const action of ["suggest", "undo", "reset"]) listen(action, "click", session[action]);
  listen("save", "change", ({ target }) => {
    if (target.value) session.save(target.value, playback.time());
    target.value = "";
  });
  listen("zoom", "click", () => set({ zoom: !state.zoom }));
  listen("shade", "change", ({ target }) => session.look({ shade: target.checked }));
  listen(
    "views",
    "click",
    ({ target }) => target.dataset.view && session.look({ view: target.dataset.view }),
  );
  listen("another", "click", () => {
    set({ sample: (shownSample(state) + 1) % shownForecast(state).samples.length });
    playback.seek(0);
    playback.play();
  });
  // After a click, Space should play and the arrows draw, not press that button again.
  document.querySelector("main").addEventListener("click", ({ target, detail }) => {
    if (detail && target.matches("button")) byId("board").focus({ preventScroll: true });
  });
  listen("show-help", "click", () => byId("help").showModal());
  listen("close-help", "click", () => byId("help").close());
  addEventListener(
    "hashchange",
    () => fromAddress(location.hash) && session.draw(fromAddress(location.hash)),
  );
}

async function start() {
  const match = await ask("match");
  const stage = createStage(byId("board"));
  const playback = createPlayback(byId("playback"), (time) => {
    stage.draw(atMoment(time) ? 0 : time);
    byId("from-here").disabled = atMoment(time);
  });
  const [picture, showPanel] = [createPicture(stage, match.pitch), createPanel(match.pitch)];
  const session = createSession(match, (state, names) => {
    const any = (...wanted) => wanted.some((name) => names.includes(name));
    if (any("play")) showMoment(state);
    if (any("play", "zoom")) stage.frame(state.zoom ? aroundThePlay(state) : undefined);
    if (any("play", "unchanged")) fillPlayers(state);
    if (any("play", "unchanged", "changed")) showPanel(state);
    const quick = names.every((name) => QUICK.includes(name));
    if (!quick) picture.showPlay(state);
    picture.showHandles(state, playback.time());
    showControls(state, session);
    showStatus(state);
    if (any("play", "view") || (any("unchanged") && state.view !== "real")) {
      loadPlayback(playback, state, any("play", "drawing") ? 0 : playback.time());
    } else if (!quick) playback.seek(playback.time());
  });
  const stepBy = (time) => {
    const { play, drawing } = session.state;
    const frames = Math.round(time * match.frame_rate) || Math.sign(time);
    // A small step stays with the same attack.
    session.goTo(
      { frame: play.frame + frames },
      { drawing: { team: Math.abs(time) < 1 ? drawing.team : undefined } },
    );
  };

  document.title = `${match.teams.map(({ name }) => name).join(" v ")} · Tactics board`;
  byId("teams").replaceChildren(...match.teams.flatMap((team) => [badge(team), team.name]));
  byId("attack").append(...match.teams.map(({ name }, team) => new Option(name, team)));
  byId("match-time").max = match.frames - 1;
  byId("pace").append(
    ...match.paces.map((pace) => new Option(pace[0].toUpperCase() + pace.slice(1), pace)),
  );
  stage.setPitch(match.pitch, "The pitch");

  const kept = fromAddress(location.hash);
  session.set({ chosen: kept?.runs.at(-1)?.player });
  if (!kept || !(await session.draw(kept))) {
    const problem =
      kept && "The time in this address is not in this match, so the board starts afresh.";
    await session.goTo({ frame: match.opening }, { problem });
  }
  listenToControls(playback, session, stepBy);
  listenToPointer(byId("board"), stage, playback, session);
  listenToKeys(byId("board"), playback, session, stepBy);
  await fillLandmarks(session);
}

start().catch(({ message }) => showStatus({ problem: message }));
