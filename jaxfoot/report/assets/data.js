// Unpacking what page.py and replays.py wrote.

async function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")),
  ).json();
}

const report = await unpack(byId("report-data").textContent);
const packedReplays = byId("replay-data").textContent.split(" ");

/** The inverse of `series`: metres in `rows` equal parts, with NaN for not seen. */
function unseries(changes, rows) {
  let total = 0;
  const metres = Float32Array.from(changes, (change) =>
    (total += change) === report.unseen ? NaN : total / 10,
  );
  const size = metres.length / rows;
  return Array.from({ length: rows }, (_, row) => metres.subarray(row * size, (row + 1) * size));
}

/** A row of `unseries` as [x, y] points. SVG's y points down. */
function toPoints(row) {
  const steps = row.length / 2;
  return Array.from({ length: steps }, (_, step) => [row[step], -row[steps + step]]);
}

const teams = report.teams.map((name, index) => ({
  index,
  name: name === "home" || name === "away" ? capital(name) : name,
  // With more than two teams, whoever is being looked at wears the first colour.
  kit: report.teams.length === 2 ? index : 0,
  minutes: 0,
  minutesWithBall: 0,
  minutesInView: 0,
}));

const matches = report.matches;
for (const match of matches) {
  for (const side of match.sides) {
    teams[side.team].minutes += match.minutes;
    teams[side.team].minutesWithBall += match.minutes * side.possession;
  }
}

const players = report.players.map((player, index) => {
  const named = player.name !== player.id;
  const words = player.name.trim().split(/\s+/);
  const name = player.anonymous
    ? "Unidentified"
    : named || isNaN(player.id)
      ? player.name
      : `Player ${player.id}`;
  const initials = words
    .map((word) => [...word][0])
    .slice(-2)
    .join("");
  return {
    ...player,
    index,
    name,
    team: teams[player.team],
    shortName: named && words.length > 1 ? words.slice(1).join(" ") : name,
    shirt: player.number || (player.id.length <= 2 ? player.id : named ? initials : ""),
  };
});

for (const player of players) player.team.minutesInView += player.teamMinutes;

const runPaths = unseries(report.paths, report.runs.start.length);
const runs = runPaths.map((path, order) => {
  const column = (name) => report.runs[name][order];
  const [player, match] = [players[column("player")], column("match")];
  return {
    order,
    path,
    match,
    player,
    who: player.name,
    name: capital(column("name")),
    type: column("type"),
    period: column("period"),
    start: column("start"),
    duration: column("duration"),
    distance: column("distance"),
    // The mean, since a peak is where tracking noise shows most.
    speed: (3.6 * column("distance")) / column("duration"),
    pull: column("pull"),
    drawn: players[matches[match].squad[column("drawn") - 1]],
    replay: packedReplays[column("replay")],
    forecast: column("forecast"),
  };
});

/** A replay with its paths unpacked. Its times are steps from the forecasts' origin. */
async function loadReplay(run) {
  const replay = await unpack(run.replay);
  const paths = (changes, rows) => unseries(changes, rows).map(toPoints);
  replay.paths = paths(replay.paths, replay.who.length);
  replay.last = replay.first + replay.paths[0].length - 1;
  for (const view of Object.values(replay.views)) {
    view.paths = paths(view.paths, view.who.length);
    view.radii &&= unseries(view.radii, view.who.length);
    view.drawn &&= paths(view.drawn, view.metres.length);
  }
  return replay;
}
