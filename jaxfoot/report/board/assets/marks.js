// The board's own layers, made of the shared ones.

/** Many lines as the points of one, whose pen lifts between them. */
const together = (lines) => lines.flatMap((points) => [...points, undefined]);
/** Each dot is a very short line, since Safari draws one of no length as a huge blob. */
const dotsAt = (points) =>
  together(
    points.filter(isSeen).map(([x, y]) => [
      [x, y],
      [x + 0.05, y],
    ]),
  );

/** A layer that shows only at the times when `wanted(time)`. */
function during(wanted, ...parts) {
  const layers = parts.flat(2).filter(Boolean);
  const node = svg(
    "g",
    {},
    layers.map((layer) => layer.node),
  );
  return {
    node,
    draw(time, scale) {
      node.style.display = wanted(time) ? "" : "none";
      if (wanted(time)) for (const layer of layers) layer.draw(time, scale);
    },
  };
}

/** Pitch control as an image. `paint` takes rows from the lowest y, from 1 for home to -1 for away. */
function controlLayer({ length, width }, strength) {
  const box = { x: -length / 2, y: -width / 2, width: length, height: width };
  const node = svg("image", { ...box, preserveAspectRatio: "none" });
  const canvas = html("canvas");
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  const channels = (colour) => colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  let painted;
  return {
    node,
    draw() {},
    paint(rows, teams) {
      node.style.display = rows ? "" : "none";
      if (!rows || rows === painted) return this;
      painted = rows;
      [canvas.width, canvas.height] = [rows[0].length, rows.length];
      const [home, away] = teams.map(({ colour }) => channels(colour));
      const pixels = rows
        .toReversed()
        .flat()
        .flatMap((share) => [...(share > 0 ? home : away), 255 * strength * Math.abs(share)]);
      pen.putImageData(new ImageData(new Uint8ClampedArray(pixels), canvas.width), 0, 0);
      node.setAttribute("href", canvas.toDataURL());
      return this;
    },
  };
}

/** Which way each team attacks, written above the pitch. */
function headingsLayer(teams, homeDirection, { length, width }) {
  const ways = [homeDirection, -homeDirection];
  const nodes = teams.map(({ name, colour }, team) =>
    svg(
      "g",
      inColour(colour),
      svg("text", { class: "heading" }, ways[team] > 0 ? `${name} →` : `← ${name}`),
    ),
  );
  return {
    node: svg("g", {}, nodes),
    draw: (_, scale) =>
      nodes.forEach((node, team) =>
        place(node, [(-ways[team] * length) / 4, width / 2 + 0.8], scale),
      ),
  };
}

/** A ring to drag: the end of a run or pass, or a run's bend. */
function handleLayer({ point, bend }, keyed) {
  const classes = `${bend ? "bend" : "handle"}${keyed ? " keyed" : ""}`;
  const node = svg("g", {}, svg("circle", { class: classes, r: bend ? 3.6 : 8 }));
  return { node, draw: (_, scale) => place(node, point, scale) };
}
