// What is on the board: { period, time, team, runs: [{ player, pace, route }], pass_to }.
// `team` is who attacks, if not the team with the ball.
// A drawing is never altered, so undoing is going back to an earlier one.

const BALL = "ball";
const TEAMS = ["home", "away"];

const blankAt = ({ period, time, team }) => ({ period, time, team, runs: [], pass_to: null });
const isChanged = (drawing) => Boolean(drawing.runs.length || drawing.pass_to);
const sameMoment = (a, b) =>
  Boolean(a && b) && ["period", "time", "team"].every((part) => a[part] === b[part]);
const runOf = (drawing, player) => drawing.runs.find((run) => run.player === player);
const routeOf = (drawing, id) =>
  id === BALL ? drawing.pass_to && [drawing.pass_to] : runOf(drawing, id)?.route;

/** With a new route for a player or the ball, or with none. The latest run comes last. */
function withRoute(drawing, id, route, pace) {
  const points = route?.map((point) => point.map((metres) => Math.round(10 * metres) / 10));
  if (id === BALL) return { ...drawing, pass_to: points?.at(-1) ?? null };
  const others = drawing.runs.filter((run) => run.player !== id);
  return { ...drawing, runs: points ? [...others, { player: id, pace, route: points }] : others };
}

/** As in #period=2&time=1980.5&run=sprint_20_5_31_-2_home:7&pass=31_-2. */
function toAddress({ period, time, team, runs, pass_to }) {
  const parts = new URLSearchParams({ period, time, ...(team && { team }) });
  for (const { pace, route, player } of runs)
    parts.append("run", [pace, ...route.flat(), player].join("_"));
  if (pass_to) parts.set("pass", pass_to.join("_"));
  return `#${parts}`.replaceAll("%3A", ":");
}

/** The drawing in an address, if there is one. The server judges whether it makes sense. */
function fromAddress(hash) {
  const parts = new URLSearchParams(hash.slice(1));
  if (!parts.has("time")) return undefined;
  const points = (text) =>
    [...text.matchAll(/(-?[\d.]+)_(-?[\d.]+)/g)].map(([, x, y]) => [Number(x), Number(y)]);
  const runs = parts.getAll("run").flatMap((text) => {
    const [, pace, route, player] = text.match(/^([a-z]+)_([-\d._]+)_(\w+:.+)$/s) ?? [];
    return player ? [{ player, pace, route: points(route) }] : [];
  });
  const [period, time] = [parts.get("period") ?? 1, parts.get("time")].map(Number);
  const team = TEAMS.find((each) => each === parts.get("team"));
  return { period, time, team, runs, pass_to: points(parts.get("pass") ?? "")[0] ?? null };
}

/** The drawings that were settled on, with the present one kept in the address. */
function createHistory() {
  const [done, undone] = [[], []];
  const present = () => {
    history.replaceState(null, "", toAddress(done.at(-1)));
    return done.at(-1);
  };
  return {
    canUndo: () => done.length > 1,
    record(drawing) {
      if (done.length && toAddress(drawing) === toAddress(done.at(-1))) return;
      // Wandering through the match is one step, so that one undo brings a lost drawing back.
      if (done.length && ![drawing, done.at(-1)].some(isChanged)) done.pop();
      done.push(drawing);
      undone.length = 0;
      present();
    },
    undo() {
      if (done.length > 1) undone.push(done.pop());
      return present();
    },
    redo() {
      if (undone.length) done.push(undone.pop());
      return present();
    },
  };
}
