// Pitches and arrows, in metres from the centre spot.

const STRIPES = 14;

function pitch({ length, width }, label, margin = 3) {
  const [x, y] = [length / 2, width / 2];
  const box = (side, depth, half) => `M${side * x},${-half}h${-side * depth}V${half}H${side * x}`;
  const end = (side) =>
    box(side, 16.5, 20.16) +
    box(side, 5.5, 9.16) +
    box(side, -1.6, 3.66) +
    `M${side * (x - 16.5)},-7.31A9.15,9.15 0 0 ${side < 0 ? 1 : 0} ${side * (x - 16.5)},7.31` +
    `M${side * (x - 11)},0h0.1`;
  const outline = `M${-x},${-y}H${x}V${y}H${-x}ZM0,${-y}V${y}M-9.15,0a9.15,9.15 0 1 0 18.3,0a9.15,9.15 0 1 0-18.3,0`;
  const band = length / STRIPES;
  const stripes = Array.from(
    { length: STRIPES / 2 },
    (_, n) => `M${2 * n * band - x},${-y}h${band}V${y}h${-band}Z`,
  );
  const viewBox = [-x - margin, -y - margin, length + 2 * margin, width + 2 * margin].join(" ");
  return svg(
    "svg",
    { class: "pitch", viewBox, role: "img", "aria-label": label },
    svg("path", { class: "stripe", d: stripes.join("") }),
    svg("path", { class: "markings", d: outline + end(-1) + end(1) }),
  );
}

const isSeen = (point) => point !== undefined && !Number.isNaN(point[0]);
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** SVG path data through the points, lifting the pen wherever one was not seen. */
function line(points) {
  const piece = (point, index) =>
    isSeen(point)
      ? `${isSeen(points[index - 1]) ? "L" : "M"}${point[0].toFixed(2)},${point[1].toFixed(2)}`
      : "";
  return points.map(piece).join("");
}

function arrow(points, head = 1.5) {
  const seen = points.filter(isSeen);
  const tip = seen.at(-1);
  const behind = seen.findLast((point) => apart(point, tip) > 0.4);
  if (!behind) return line(points);
  const angle = Math.atan2(behind[1] - tip[1], behind[0] - tip[0]);
  const barb = (turn) => [
    tip[0] + head * Math.cos(angle + turn),
    tip[1] + head * Math.sin(angle + turn),
  ];
  return line(points) + line([barb(-0.5), tip, barb(0.5)]);
}

/** Runs where they happened. Of very many, an even sample is drawn. */
function runMap(chosen, label, { most, head }) {
  const length = Math.min(chosen.length, most);
  const drawn = Array.from(
    { length },
    (_, index) => chosen[Math.floor((index * chosen.length) / length)],
  );
  const arrows = drawn.map((run) =>
    svg("path", { class: "arrow", d: arrow(toPoints(run.path), head), "data-key": run.name }),
  );
  const size = matches[chosen[0]?.match ?? 0].pitch;
  const note =
    length < chosen.length &&
    svg("text", { class: "sampled", y: size.width / 2 - 3 }, `a sample of ${length}`);
  return fill(pitch(size, label), {}, [arrows, note]);
}

/** Handlers that light up the parts of a pitch with this key, under the pointer or the focus. */
function lighting(map, key) {
  const light = (on) => () => {
    map.classList.toggle("focused", on);
    for (const part of map.querySelectorAll("[data-key]")) {
      part.classList.toggle("lit", on && part.dataset.key === String(key));
    }
  };
  return {
    onpointerenter: light(true),
    onfocus: light(true),
    onpointerleave: light(false),
    onblur: light(false),
  };
}
