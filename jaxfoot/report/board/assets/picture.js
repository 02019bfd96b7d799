// What the pitch shows. Time 0 is the moment: there the forecast is laid out as arrows, and after
// it one future is played. `state` is described in session.js.

const RESPONSE_METRES = 1;
const MOST_RESPONDERS = 3;
const ZOOM_METRES = 22;
const AT_MOMENT_SECONDS = 0.02;

const atMoment = (time) => Math.abs(time) < AT_MOMENT_SECONDS;
const styleOf = (state, actor) => (actor.ball ? {} : state.match.teams[actor.team]);
const dressed = (state, actor) => ({ ...styleOf(state, actor), ...actor });
/** The ball goes last, so that it lies on top. */
const ballLast = (actors) => actors.toSorted((a, b) => Boolean(a.ball) - Boolean(b.ball));

/** The forecast that belongs to the view, if it has come. */
const shownForecast = (state) =>
  state.view === "changed" ? (state.changed ?? state.unchanged) : state.unchanged;
const shownSample = (state) => state.sample ?? shownForecast(state)?.typical;

function realActors(state) {
  const { start, step, actors } = state.play;
  return actors.map((actor) => ({
    ...dressed(state, actor),
    track: { points: actor.points, start, step },
    isEstimated: (time) => actor.estimated[Math.round((time - start) / step)],
  }));
}

function sampledActors(state, forecast) {
  const sample = forecast.samples[shownSample(state)];
  return forecast.actors.map((actor, agent) => ({
    ...dressed(state, actor),
    track: { points: sample[agent], start: 0, step: forecast.step },
    isEstimated: (time) => (atMoment(time) ? actor.estimated : !actor.sampled),
  }));
}

const isSampledAt = (state, time) =>
  Boolean(shownForecast(state)) && (atMoment(time) || (time > 0 && state.view !== "real"));

/** Everyone whose marker shows at a time, with its `point`. */
function actorsAt(state, time) {
  const actors = isSampledAt(state, time)
    ? sampledActors(state, shownForecast(state))
    : realActors(state);
  return actors
    .map((actor) => ({ ...actor, point: pointAt(actor.track, atMoment(time) ? 0 : time) }))
    .filter(({ point }) => isSeen(point));
}

/** The players whose average path the change moves most, as [agent, metres], furthest first. */
function responders({ actors, runs, pass, after, before }) {
  if (!before) return [];
  const steered = [...runs.map(({ agent }) => agent), pass?.passer, pass?.receiver];
  return actors
    .map((_, agent) => [agent, apart(after.means[agent].at(-1), before.means[agent].at(-1))])
    .filter(
      ([agent, metres]) =>
        agent && actors[agent].sampled && !steered.includes(agent) && metres >= RESPONSE_METRES,
    )
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_RESPONDERS);
}

/** The agents who move as the model says: in view, and with no run of their own. */
const freeAgents = ({ actors, runs }, team) =>
  [...actors.keys()].filter(
    (agent) =>
      actors[agent].sampled &&
      actors[agent].team === team &&
      !runs.some((run) => run.agent === agent),
  );

function responseLayers(state, forecast) {
  const moved = responders(forecast).map(([agent]) => agent);
  const coarse = (points) =>
    points.filter((_, step) => step % 3 === 0 || step === points.length - 1);
  return state.match.teams.flatMap(({ colour }, team) =>
    [false, true].flatMap((responds) => {
      const agents = freeAgents(forecast, team).filter(
        (agent) => moved.includes(agent) === responds,
      );
      const look = (kind, head) => ({ kind: kind + (responds ? " responds" : ""), colour, head });
      if (!agents.length) return [];
      return [
        ...forecast.samples.map((sample) =>
          pathLayer(together(agents.map((agent) => coarse(sample[agent]))), look("fan")),
        ),
        ...agents.map((agent) =>
          pathLayer(forecast.after.means[agent], look("average", responds ? 9 : 6)),
        ),
        responds &&
          pathLayer(
            together(agents.map((agent) => forecast.before.means[agent])),
            look("otherwise"),
          ),
      ];
    }),
  );
}

/** Where everyone is in the other futures, while one is played. */
function cloudLayers(state, forecast) {
  return state.match.teams.map(({ colour }, team) => {
    const tracks = freeAgents(forecast, team).flatMap((agent) =>
      forecast.samples.map((sample) => ({ points: sample[agent], start: 0, step: forecast.step })),
    );
    return pathLayer((time) => dotsAt(tracks.map((track) => pointAt(track, time))), {
      kind: "cloud",
      colour,
    });
  });
}

/** The drawn runs and pass, as they can really be made. */
function drawnLayers(state, { actors, runs, pass }, thin = false) {
  const look = (agent) => ({ colour: styleOf(state, actors[agent]).colour });
  return [
    ...runs.map(({ agent, points }) =>
      pathLayer(points, {
        ...look(agent),
        ...(thin ? { kind: "pass", head: 5 } : { kind: "run", head: 12, cased: true }),
      }),
    ),
    pass && pathLayer(pass.points, thin ? { kind: "pass", head: 5 } : { kind: "kick" }),
  ];
}

/** What can be dragged: { id, point, bend } for each end, and for the chosen run's bend. */
function handlesOf(state) {
  if (state.view !== "changed") return [];
  const starts = new Map(actorsAt(state, 0).map(({ id, point }) => [id, point]));
  return [...state.drawing.runs.map(({ player }) => player), BALL].flatMap((id) => {
    const [route, start] = [routeOf(state.drawing, id), starts.get(id)];
    if (!route || !start) return [];
    const from = (id === BALL && state.changed?.pass?.points[1]) || start;
    const end = { id, point: route.at(-1), through: [from, ...route] };
    if (id === BALL || id !== state.chosen) return [end];
    const middle = start.map((metres, axis) => (metres + end.point[axis]) / 2);
    return [end, { id, point: route.length > 1 ? route[0] : middle, bend: true }];
  });
}

/** At the moment itself this is the map beside the pitch, which changes with a drag. */
function controlAt(state, time) {
  if (atMoment(time)) return shownForecast(state)?.after.control;
  if (state.control?.key !== controlKey(state)) return undefined;
  const { times, maps } = state.control;
  return maps[
    Math.max(
      times.findLastIndex((each) => each <= time),
      0,
    )
  ];
}

/** The drawing that the view plays, and a name for its pitch control. */
const playedDrawing = ({ view, drawing }) => (view === "changed" ? drawing : blankAt(drawing));
const controlKey = (state) => state.view + toAddress(playedDrawing(state));

/** Places to keep in view: the ball, the players near it, where they go, and the drawing. */
function aroundThePlay(state) {
  const actors = realActors(state).map((actor) => ({ ...actor, point: pointAt(actor.track, 0) }));
  const seen = actors.filter(({ point }) => isSeen(point));
  const ball = seen.find(({ ball }) => ball)?.point;
  if (!ball) return seen.map(({ point }) => point);
  const near = seen.filter(({ point }) => apart(point, ball) < ZOOM_METRES);
  const { runs, pass_to } = state.drawing;
  const moves = near.flatMap(({ point, track }) => [
    point,
    pointAt(track, Math.min(3, state.play.end)),
  ]);
  return [...moves, ...runs.flatMap(({ route }) => route), pass_to];
}

function createPicture(stage, pitch) {
  const shading = controlLayer(pitch, 0.38);
  const [under, over] = [svg("g"), svg("g")];
  let [lower, upper] = [[], []];
  const group = (node, layers) => ({
    node,
    draw: (...when) => layers().forEach((layer) => layer.draw(...when)),
  });
  const put = (node, layers) => {
    const kept = layers.flat().filter(Boolean);
    node.replaceChildren(...kept.map((layer) => layer.node));
    return kept;
  };
  stage.show(
    group(under, () => lower),
    group(over, () => upper),
  );

  return {
    /** Everything that comes from the server. */
    showPlay(state) {
      const { match, play, landmark, view } = state;
      const forecast = shownForecast(state);
      const sampled = (time) => isSampledAt(state, time);
      const predicted = forecast && view !== "real";
      const [real, future] = [realActors(state), forecast ? sampledActors(state, forecast) : []];
      const chosen = (time) => {
        const actor = (sampled(time) ? future : real).find(({ id }) => id === state.chosen);
        return actor && pointAt(actor.track, time);
      };
      lower = put(under, [
        state.shade && {
          node: shading.node,
          draw: (time) => shading.paint(controlAt(state, time), match.teams),
        },
        !state.zoom && headingsLayer(match.teams, play.home_direction, pitch),
        landmark && view === "real" && pathLayer(landmark.points, { ...landmark.look, head: 11 }),
        predicted && during(atMoment, responseLayers(state, forecast)),
        predicted && during((time) => time >= AT_MOMENT_SECONDS, cloudLayers(state, forecast)),
        predicted && drawnLayers(state, forecast),
        ringLayer(chosen),
        during((time) => !sampled(time), playersLayer(ballLast(real))),
        during(sampled, playersLayer(ballLast(future))),
      ]);
    },
    /** What follows the pointer at once. */
    showHandles(state, time) {
      const handles = handlesOf(state);
      const keyed = ({ id, bend }) =>
        state.keying && id === state.chosen && Boolean(bend) === state.bending;
      upper = put(over, [
        during(
          atMoment,
          handles.map(({ through }) => through && pathLayer(through, { kind: "wish" })),
        ),
        handles.map((handle) => handleLayer(handle, keyed(handle))),
      ]);
      for (const layer of upper) layer.draw(time, stage.scale);
    },
  };
}
