// Points are [x, y] in metres from the centre spot, y up. One that was not seen is NaN or missing.
// A track is { points, start, step }: its first point's time, and the seconds between points.

const isSeen = (point) => Number.isFinite(point?.[0]);
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const trackEnd = ({ points, start, step }) => start + (points.length - 1) * step;

/** How many steps into a track a time lies. Rounding must not push its ends off it. */
const stepsInto = ({ start, step }, time) => Math.round((1e4 * (time - start)) / step) / 1e4;

/** The point at a time, between its neighbours; undefined if either was not seen. */
function pointAt(track, time) {
  const steps = stepsInto(track, time);
  const [a, b] = [track.points[Math.floor(steps)], track.points[Math.ceil(steps)]];
  if (isSeen(a) && isSeen(b)) return a.map((value, axis) => value + (b[axis] - value) * (steps % 1));
}

/** The points from one time to another. */
function pointsBetween(track, from, to) {
  if (to <= from) return [];
  const [first, last] = [Math.ceil(stepsInto(track, from)), Math.floor(stepsInto(track, to))];
  const inner = track.points.slice(Math.max(0, first), Math.max(0, last + 1));
  return [pointAt(track, from), ...inner, pointAt(track, to)];
}

/** SVG path data, whose y points down. The pen lifts wherever a point was not seen. */
function line(points) {
  const places = points.map(
    (point) => isSeen(point) && `${point[0].toFixed(2)},${(-point[1]).toFixed(2)}`,
  );
  // A repeated point is left out, since Safari draws a line of no length as a huge dot.
  const piece = (place, index) =>
    place && place !== places[index - 1] ? `${places[index - 1] ? "L" : "M"}${place}` : "";
  return places.map(piece).join("");
}

/** A `line` with a head that is `head` metres long. */
function arrow(points, head) {
  const seen = points.filter(isSeen);
  const tip = seen.at(-1);
  const behind = seen.findLast((point) => apart(point, tip) > head / 3);
  if (!behind) return line(points);
  const angle = Math.atan2(behind[1] - tip[1], behind[0] - tip[0]);
  const barb = (turn) => [
    tip[0] + head * Math.cos(angle + turn),
    tip[1] + head * Math.sin(angle + turn),
  ];
  return line(points) + line([barb(-0.5), tip, barb(0.5)]);
}
