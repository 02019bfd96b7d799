// What the stage shows of a replay in each view, and what must be said beside it.

const RANGES_SHOWN = 3;
/** The least length of an arrow of pull, in markers' radii. A true half metre would not show. */
const LEAST_ARROW = 2.4;

/** The replay's actors, by the number that Python gave them. The runner and the ball come last. */
function cast(run, replay) {
  const { squad, sides } = matches[run.match];
  const actor = (id, row) => {
    const track = { points: replay.paths[row], start: replay.first, step: replay.step };
    const isEstimated = (time) =>
      replay.estimated[row].filter((step) => step <= Math.round(stepsInto(track, time))).length % 2;
    const who = id ? { ...squad[id - 1], ...sides[squad[id - 1].side] } : { name: "The ball" };
    return { ...who, id, track, isEstimated, ball: !id, keeper: replay.keepers.includes(id) };
  };
  const height = ({ id }) => (id === 0 ? 2 : Number(id === replay.runner));
  const actors = replay.who.map(actor).sort((a, b) => height(a) - height(b));
  return new Map(actors.map((each) => [each.id, each]));
}

/** The actors of a view, on its tracks, which leave from where each really was. */
const forecastActors = (view, actors, replay) =>
  view.who.flatMap((id, row) => {
    if (!actors.has(id)) return [];
    const points = [pointAt(actors.get(id).track, 0), ...view.paths[row]];
    const radii = view.radii && [0, ...view.radii[row]];
    return { ...actors.get(id), row, radii, track: { points, start: 0, step: replay.step } };
  });

/** Each view gives layers `below` and `above` the players, the `points` to keep in sight, and `keys`. */
function realPlay(replay) {
  const { offer, kicks } = replay;
  const kick = ({ start, end, ends, stays }) =>
    pathLayer((time) => time >= start && (stays || time <= end) && ends, { kind: "pass", head: 9 });
  const offered = (time) => time >= offer.time - 1e-3;
  const best = offer && [
    pathLayer((time) => offered(time) && offer.ends, { kind: "offer" }),
    ringLayer((time) => offered(time) && offer.ends[1], "target"),
  ];
  return {
    below: [...kicks.map(kick), ...(best || [])],
    points: offer?.ends ?? [],
    keys: [kicks.length && "pass", offer && "offer"],
  };
}

function forecast(view, ghosts, runner, allRanges) {
  const from = pointAt(runner.track, 0);
  const metres = ({ track }) => (from && isSeen(track.points[0]) ? apart(from, track.points[0]) : 1e9);
  const nearest = [...ghosts].sort((a, b) => metres(a) - metres(b)).slice(0, RANGES_SHOWN);
  const ranged = (ghost) => (allRanges || nearest.includes(ghost) ? ghost : { ...ghost, radii: null });
  return {
    below: [ghostsLayer(ghosts.map(ranged))],
    points: nearest.flatMap(({ track }) => track.points),
    keys: ["ghost", view.radii && "range"],
  };
}

function futures(sampled) {
  const points = sampled.flatMap(({ track, ball }) => (ball ? [] : track.points));
  const keys = sampled.map(({ ball }) => (ball ? "ballFuture" : "future"));
  return { below: [futuresLayer(sampled)], points, keys };
}

/** From the edge of each drawn defender's outline, an arrow that lies above every marker. */
function withoutTheRun(view, ghosts, actors, replay) {
  const drawn = ghosts.filter(({ id }) => id !== replay.runner);
  const arrowOf = ({ track, row }) => {
    const [change, metres] = [view.changes[row], Math.hypot(...view.changes[row])];
    const points = (time, { marker }) => {
      const from = time > 0 && pointAt(track, Math.min(time, trackEnd(track)));
      const out = (far) => from.map((value, axis) => value + (far * change[axis]) / metres);
      return from && [out(marker), out(marker + Math.max(metres, LEAST_ARROW * marker))];
    };
    return pathLayer(points, { kind: "drawn", head: 9, cased: true });
  };
  const real = drawn.flatMap(({ id }) => actors.get(id).track.points);
  return {
    below: [ghostsLayer(ghosts)],
    above: drawn.map(arrowOf),
    points: [...ghosts.flatMap(({ track }) => track.points), ...real],
    keys: ["ghost", drawn.length && "drawn"],
  };
}

/** What a viewer could not tell from the pitch alone at a time, as [words, isWarning] pairs. */
function remarks(replay, view, actors, hasBall, time) {
  const unseen = (actor) => !actor || !pointAt(actor.track, time) || actor.isEstimated(time);
  const [runner, ball] = [unseen(actors.get(replay.runner)), hasBall && unseen(actors.get(0))];
  const who = runner && ball ? "Runner and ball" : runner ? "Runner" : "Ball";
  const warnings = [
    (runner || ball) && `${who} out of view.`,
    view && time <= 0 && `Forecast starts at ${replay.clockAt(0)}.`,
    view && time > view.lasts + 1e-3 && `Forecast ended at ${replay.clockAt(view.lasts)}.`,
    replay.breaksOff && time >= replay.last && "Tracking stops here.",
  ].filter(Boolean);
  const kick = replay.kicks.findLast(({ start, end }) => start <= time && time <= end + 0.5);
  return warnings.length ? [warnings.join(" "), true] : [kick?.words ?? "", false];
}

/** The layers for a run, the points to close in on, the key's entries, and `remarks(time)`. */
function scene(run, replay, name, allRanges) {
  const { colour } = teams[run.team];
  const route = (points) => pathLayer(points, { colour, head: 11 });
  if (!replay) return { layers: [route(toPoints(run.path))], keys: [] };

  const [actors, view] = [cast(run, replay), replay.views[name]];
  const runner = actors.get(replay.runner);
  const ghosts = view && forecastActors(view, actors, replay);
  const special = {
    pull: () => withoutTheRun(view, ghosts, actors, replay),
    futures: () => futures(ghosts),
  };
  const part = view ? (special[name]?.() ?? forecast(view, ghosts, runner, allRanges)) : realPlay(replay);
  const ball = actors.has(0) ? pointsBetween(actors.get(0).track, replay.start, replay.end + 1) : [];
  return {
    layers: [
      ringLayer((time) => pointAt(runner.track, time)),
      route(pointsBetween(runner.track, replay.start, Math.min(replay.end, replay.last))),
      ...part.below,
      playersLayer([...actors.values()]),
      ...(part.above ?? []),
    ],
    points: [...runner.track.points, ...ball, ...part.points],
    keys: ["runner", replay.estimated.some((turns) => turns.length) && "estimated", ...part.keys],
    remarks: (time) => remarks(replay, view, actors, matches[run.match].hasBall, time),
    nameOf: (id) => actors.get(id)?.name,
  };
}
