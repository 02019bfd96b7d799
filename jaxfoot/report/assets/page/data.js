// Unpacking what page_html.py, replays.py and replay_views.py wrote.

async function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
  // Not through a Blob, which Safari will not read in a page that comes from a file.
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

const report = await unpack(byId("report-data").textContent);
const packedReplays = byId("replay-data").textContent.split(" ");
const { teams, players, matches } = report;

const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** The inverse of `series`: metres in `rows` equal parts, with NaN for not seen. */
function unseries(changes, rows) {
  let total = 0;
  const metres = Float32Array.from(changes, (change) =>
    (total += change) === report.unseen ? NaN : total / 10,
  );
  const size = metres.length / rows;
  return Array.from({ length: rows }, (_, row) => metres.subarray(row * size, (row + 1) * size));
}

/** A row of `unseries` as points. */
function toPoints(row) {
  const steps = row.length / 2;
  return Array.from({ length: steps }, (_, step) => [row[step], row[steps + step]]);
}

const runs = unseries(report.paths, report.runs.run.length).map((path, order) => {
  const run = { order, path };
  for (const [name, column] of Object.entries(report.runs)) run[name] = column[order];
  run.replay = packedReplays[run.replay];
  return run;
});

/** A replay with its paths unpacked. Its times are seconds from the forecasts' origin. */
async function loadReplay(run) {
  const replay = await unpack(run.replay);
  const paths = (changes, rows) => unseries(changes, rows).map(toPoints);
  replay.paths = paths(replay.paths, replay.who.length);
  replay.last = replay.first + (replay.paths[0].length - 1) * replay.step;
  replay.clockAt = (time) =>
    replay.clock[clamp(Math.floor(time - replay.clockStart + 1e-3), 0, replay.clock.length - 1)];
  for (const view of Object.values(replay.views)) {
    view.paths = paths(view.paths, view.who.length);
    view.radii &&= unseries(view.radii, view.who.length);
    view.lasts = view.paths[0].length * replay.step;
  }
  return replay;
}

/** How many runs have each value of a key, as [value, count] with the commonest first. */
function tally(chosen, key) {
  const counts = new Map();
  for (const run of chosen) counts.set(run[key], (counts.get(run[key]) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}
