// Drawing a replay. Each layer adds its shapes to a pitch, and returns a function of the time.

const TRAIL_STEPS = 7;
const RANGES_SHOWN = 2;
const LEAST_PULL = 0.5;
const [ZOOM_MARGIN, CLOSEST_ZOOM] = [8, 0.65];

/** The point `step` along a path, between its neighbours; undefined if either was not seen. */
function along(points, step) {
  const [a, b] = [points[Math.floor(step)], points[Math.ceil(step)]];
  if (isSeen(a) && isSeen(b)) return a.map((value, axis) => value + (b[axis] - value) * (step % 1));
}

function place(node, point) {
  node.style.display = point ? "" : "none";
  if (point) node.setAttribute("transform", `translate(${point})`);
}

/** Who is who in a replay, by the number that Python gave them. */
function cast(run, replay) {
  const member = (who, row) => {
    const player = players[matches[run.match].squad[who - 1]];
    const kit =
      player && (player.team === run.player.team ? run.player.team.kit : 1 - run.player.team.kit);
    const at = (time) => along(replay.paths[row], time - replay.first);
    const isEstimated = (time) =>
      replay.estimated[row].filter((step) => step <= Math.round(time - replay.first)).length % 2 > 0;
    const colour = player ? `kit-${kit}` : "ball";
    return [who, { who, player, kit, at, isEstimated, path: replay.paths[row], colour }];
  };
  return new Map(replay.who.map(member));
}

function body({ player, kit }, kind) {
  if (kit === 1) return svg("rect", { class: kind, x: -1, y: -1, width: 2, height: 2, rx: 0.4 });
  return svg("circle", { class: kind, r: player ? 1.12 : 0.55 });
}

function agentLayer(field, replay, agents, tagged) {
  const height = (agent) => (agent.who === 0 ? 2 : Number(agent.who === replay.runner));
  const parts = [...agents.values()]
    .sort((a, b) => height(a) - height(b))
    .map((agent) => {
      const { who, player, colour } = agent;
      const trail = svg("path", { class: `trail ${colour}` });
      const node = svg(
        "g",
        { class: `agent ${colour} ${replay.keepers.includes(who) ? "keeper" : ""}` },
        svg("title", {}, player?.name ?? "Ball"),
        who === replay.runner && svg("circle", { class: "halo", r: 1.75 }),
        body(agent, "body"),
        player && svg("text", {}, player.shirt),
        tagged.has(who) &&
          svg("text", { class: "tag", y: tagged.get(who) * 2.8 }, player.shortName),
      );
      return { agent, trail, node };
    });
  field.append(...parts.map((part) => part.trail), ...parts.map((part) => part.node));
  return (time) => {
    const step = Math.floor(time - replay.first);
    for (const { agent, trail, node } of parts) {
      place(node, agent.at(time));
      for (const part of [node, trail]) part.classList.toggle("estimated", agent.isEstimated(time));
      trail.setAttribute(
        "d",
        line([...agent.path.slice(Math.max(0, step - TRAIL_STEPS), step + 1), agent.at(time)]),
      );
    }
  };
}

/** Ghosts follow the forecast from its origin, and leave once it has run out. */
function ghostLayer(field, view, agents, shown, ranged) {
  const parts = view.who.flatMap((who, row) => {
    const agent = agents.get(who);
    if (!agent || !shown(who)) return [];
    const path = [agent.at(0), ...view.paths[row]];
    const radii = view.radii && ranged(who) && [0, ...view.radii[row]].map((radius) => [radius]);
    const track = svg("path", { class: `forecast-path ${agent.colour}` });
    const range = svg("circle", { class: "range" });
    const shirt = svg("text", { class: "ghost-shirt" }, agent.player?.shirt);
    const node = svg("g", { class: agent.colour }, radii && range, body(agent, "ghost"), shirt);
    field.append(track, node);
    return { path, radii, track, range, node };
  });
  return (time) => {
    for (const { path, radii, track, range, node } of parts) {
      const point = time > 0 && along(path, time);
      place(node, point);
      track.setAttribute("d", point ? line([...path.slice(0, Math.ceil(time)), point]) : "");
      if (point && radii) range.setAttribute("r", along(radii, time)[0]);
    }
  };
}

/** An arrow from each drawn defender's forecast without the run to the forecast with it. */
function pullLayer(field, view, rows) {
  const arrows = rows.map(() => field.appendChild(svg("path", { class: "drawn" })));
  return (time) =>
    rows.forEach((row, index) => {
      const ends = [view.paths[row], view.drawn[row]].map((path) => along(path, time - 1));
      arrows[index].setAttribute("d", ends[0] && apart(...ends) > 0.4 ? arrow(ends, 0.9) : "");
    });
}

/** The rows of a pull view whose defenders are drawn far enough to mention: three at most. */
const drawnRows = (view) =>
  view.metres.flatMap((metres, row) => (metres >= LEAST_PULL && row < 3 ? row : []));

/** Close in on the points, keeping the pitch's shape and staying within it. */
function zoom(field, points) {
  const { x, y, width, height } = field.viewBox.baseVal;
  const axes = [
    [x, width],
    [y, height],
  ].map(([edge, size], axis) => {
    const values = points.filter(isSeen).map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { edge, size, middle: (low + high) / 2, share: (high - low + 2 * ZOOM_MARGIN) / size };
  });
  const share = clamp(Math.max(...axes.map((axis) => axis.share)), CLOSEST_ZOOM, 1);
  const corner = axes.map(({ edge, size, middle }) =>
    clamp(middle - (share * size) / 2, edge, edge + (1 - share) * size),
  );
  field.setAttribute("viewBox", [...corner, share * width, share * height].join(" "));
}

/** A pitch that holds the run, and a function that shows the play at a time. */
function scene(run, replay, view, { allRanges, wholePitch }) {
  const size = matches[run.match].pitch;
  const field = pitch(size, `${run.who}: ${run.name}`);
  const route = svg("path", {
    class: `route kit-${run.player.team.kit}`,
    d: arrow(toPoints(run.path)),
  });
  field.append(route);
  if (!replay) return { field, show() {} };

  const agents = cast(run, replay);
  const runner = agents.get(replay.runner);
  const during = (agent) =>
    agent.path.slice(
      Math.ceil(replay.start) - replay.first,
      Math.floor(replay.end) - replay.first + 1,
    );
  route.setAttribute(
    "d",
    arrow([runner.at(replay.start), ...during(runner), runner.at(replay.end)]),
  );
  if (!wholePitch) zoom(field, [...runner.path, ...(agents.get(0)?.path ?? [])]);
  const [layers, tagged] = [[], new Map([[replay.runner, -1]])];
  if (view?.drawn) {
    const rows = drawnRows(view);
    const [first, ...others] = rows.map((row) => view.who[row]);
    // The two names go on opposite sides, away from each other.
    const side =
      Math.sign(agents.get(first)?.at(replay.end)?.[1] - runner.at(replay.end)?.[1]) || 1;
    tagged.set(replay.runner, -side).set(first, side);
    layers.push(pullLayer(field, view, rows));
    layers.push(
      ghostLayer(
        field,
        view,
        agents,
        (who) => tagged.has(who) || others.includes(who),
        () => false,
      ),
    );
  } else if (view) {
    const metres = (who) => {
      const ends = [agents.get(who)?.at(0), runner.at(0)];
      return ends.every(isSeen) ? apart(...ends) : Number.MAX_VALUE;
    };
    const nearest = [...view.who].sort((a, b) => metres(a) - metres(b)).slice(0, RANGES_SHOWN + 1);
    layers.push(
      ghostLayer(
        field,
        view,
        agents,
        () => true,
        (who) => allRanges || nearest.includes(who),
      ),
    );
  }
  layers.push(agentLayer(field, replay, agents, tagged));
  return { field, show: (time) => layers.forEach((layer) => layer(time)) };
}
