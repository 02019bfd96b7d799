// What a stage can show. An actor is a player or the ball:
// { id, track, name, label, colour, square, ball, keeper, isEstimated(time) }; all but `track` may
// be left out. Markers are drawn with a radius of 9 and scaled, so their text stays legible.

const GLYPH_RADIUS = 9;
const TRAIL_SECONDS = 1.1;

const inColour = (colour) => (colour ? { style: `--team:${colour}` } : {});

function place(node, point, scale) {
  node.style.display = isSeen(point) ? "" : "none";
  if (!isSeen(point)) return;
  const size = scale.marker / GLYPH_RADIUS;
  node.setAttribute("transform", `translate(${point[0]},${-point[1]}) scale(${size})`);
}

function marker(actor, kind) {
  // A label of letters, or of three digits, needs a wider marker.
  const letters = [...(actor.label ?? "")];
  const wanted = letters.reduce((width, letter) => width + (/\d/.test(letter) ? 7.2 : 9.4), 2);
  const height = actor.ball ? 8.4 : actor.square ? 16.8 : 2 * GLYPH_RADIUS;
  const width = Math.max(height, wanted);
  const corners = { x: -width / 2, y: -height / 2, rx: actor.square ? 3 : height / 2 };
  const body = svg("rect", { class: "body", width, height, ...corners });
  const classes = [kind, actor.ball && "ball", actor.keeper && "keeper"].filter(Boolean).join(" ");
  return svg(
    "g",
    { class: classes, "data-id": actor.id ?? "", ...inColour(actor.colour) },
    actor.name && svg("title", {}, actor.name),
    body,
    actor.label && svg("text", { dy: "0.36em" }, actor.label),
  );
}

/** Real players and the ball, each with a short trail. Later actors lie on top. */
function playersLayer(actors, { trail = TRAIL_SECONDS } = {}) {
  const trails = actors.map((actor) => svg("path", { class: "trail", ...inColour(actor.colour) }));
  const markers = actors.map((actor) => marker(actor, "agent"));
  return {
    node: svg("g", {}, trails, markers),
    draw(time, scale) {
      actors.forEach(({ track, isEstimated }, index) => {
        const estimated = Boolean(isEstimated?.(time));
        place(markers[index], pointAt(track, time), scale);
        markers[index].classList.toggle("estimated", estimated);
        const behind = estimated ? [] : pointsBetween(track, time - trail, time);
        trails[index].setAttribute("d", line(behind));
      });
    },
  };
}

/**
 * Outlines that follow forecast tracks, and stay where those end. An actor's `radii`, in metres
 * for each of its points, are drawn as a region around it.
 */
function ghostsLayer(actors) {
  const part = (tag, name) =>
    actors.map((actor) => svg(tag, { class: name, ...inColour(actor.colour) }));
  const [ranges, paths] = [part("circle", "range"), part("path", "forecast-path")];
  const markers = actors.map((actor) => marker(actor, "ghost"));
  return {
    node: svg("g", {}, ranges.filter((_, index) => actors[index].radii), paths, markers),
    draw(now, scale) {
      actors.forEach(({ track, radii }, index) => {
        const time = Math.min(now, trackEnd(track));
        const point = time > track.start ? pointAt(track, time) : undefined;
        place(markers[index], point, scale);
        paths[index].setAttribute("d", line(pointsBetween(track, track.start, time)));
        if (!radii) return;
        const [radius] = point ? pointAt({ ...track, points: radii.map((r) => [r]) }, time) : [0];
        fill(ranges[index], { r: radius, cx: point?.[0] ?? 0, cy: -(point?.[1] ?? 0) }, []);
      });
    },
  };
}

/** Many sampled tracks as thin lines, each with a dot at its present point. */
function futuresLayer(actors) {
  const paths = actors.map(({ colour, ball }) =>
    svg("path", { class: `future${ball ? " ball" : ""}`, ...inColour(colour) }),
  );
  const dots = actors.map(({ colour }) => svg("circle", { class: "dot", r: 2.2, ...inColour(colour) }));
  return {
    node: svg("g", {}, paths, dots),
    draw(now, scale) {
      actors.forEach(({ track }, index) => {
        const points = pointsBetween(track, track.start, Math.min(now, trackEnd(track)));
        paths[index].setAttribute("d", line(points));
        place(dots[index], points.at(-1), scale);
      });
    },
  };
}

/**
 * A line through some points, or through those that `points(time, scale)` gives. `kind` is its CSS
 * class, `head` its arrowhead's length in pixels, and `cased` gives it a white edge.
 */
function pathLayer(points, { kind = "route", colour, head = 0, cased = false } = {}) {
  const paths = [cased && "casing", kind]
    .filter(Boolean)
    .map((name) => svg("path", { class: name, ...inColour(colour) }));
  return {
    node: svg("g", {}, paths),
    draw(time, scale) {
      const through = (typeof points === "function" ? points(time, scale) : points) || [];
      const shape = head ? arrow(through, head * scale.pixel) : line(through);
      for (const path of paths) path.setAttribute("d", shape);
    },
  };
}

/** A ring around `point(time)`. Put it below the players, so that it hides nobody. */
function ringLayer(point, kind = "halo") {
  const node = svg("g", {}, svg("circle", { class: kind, r: kind === "halo" ? 13.5 : 6 }));
  return { node, draw: (time, scale) => place(node, point(time), scale) };
}
