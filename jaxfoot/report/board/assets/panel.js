// The figures beside the pitch, and the sentence below it.

const LISTED_RECEIVERS = 4;
const SLIGHT_SHARE = 0.2;
const HINT = "Drag from a player to draw a run, or from the ball to draw a pass.";

const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const seconds = (time) => `${time.toFixed(1)} s`;

function signed(share, digits) {
  const points = Number((100 * share).toFixed(digits));
  return `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(digits)}`;
}

/** A gain in words. It is clear only if its interval leaves out zero. */
function headline({ mean, low, high }, before) {
  if (low <= 0 && high >= 0) return "No clear change";
  const way = mean > 0 ? "more" : "less";
  return `${Math.abs(mean) < SLIGHT_SHARE * before ? "A little" : "Clearly"} ${way} threat`;
}

function showThreat({ match, unchanged, changed }) {
  const known = Number.isFinite(unchanged?.after.threat.mean);
  const team = unchanged && match.teams[unchanged.team];
  if (team) byId("attack").value = unchanged.team;
  const verdict = (words, detail) =>
    byId("verdict").replaceChildren(html("strong", {}, words), detail);
  if (!known) {
    verdict("–", unchanged ? "The ball is not seen at this moment." : "");
    byId("threat").replaceChildren();
    byId("threat-note").textContent = "";
    return;
  }
  const before = unchanged.after.threat;
  const digits = before.mean < 0.02 ? 2 : 1;
  const rows = [["No change", before, "#52606b"]];
  if (changed) {
    const { mean, low, high } = changed.gain;
    const [gain, least, most] = [mean, low, high].map((share) => signed(share, digits));
    verdict(headline(changed.gain, before.mean), `${gain} points (${least} to ${most})`);
    // A drag has few samples, and their gain is surer than their level.
    rows.push([
      "With it",
      { ...changed.after.threat, mean: Math.max(before.mean + mean, 0) },
      team.colour,
    ]);
  } else verdict(percent(before.mean, digits), "with play going on as it usually does");
  const most = Math.max(...rows.flatMap(([, { mean, high }]) => [mean, high]));
  const full = [0.02, 0.05, 0.1, 0.2, 0.5, 1].find((scale) => scale >= most) ?? 1;
  const at = (share) => percent(share / full, 1);
  byId("threat").dataset.samples = changed?.count ?? "";
  byId("threat").replaceChildren(
    ...rows.flatMap(([name, { mean, low, high }, colour]) => [
      html("span", {}, name),
      html(
        "div",
        {
          class: "spread",
          role: "img",
          "aria-label": `${percent(low, 1)} to ${percent(high, 1)}`,
          ...inColour(colour),
        },
        html("span", { class: "band", style: `left:${at(low)};width:${at(high - low)}` }),
        html("span", { class: "mean", style: `left:${at(mean)}` }),
      ),
      html("b", {}, percent(mean, digits)),
    ]),
  );
  const ranges = rows.map(
    ([, { low, high }]) => `${(100 * low).toFixed(1)}\u2060–\u2060${percent(high, 1)}`,
  );
  const horizon = (unchanged.samples[0][0].length - 1) * unchanged.step;
  byId("threat-note").textContent =
    `Best chance of a goal within ${+horizon.toFixed(1)} s. In 8 of 10 futures: ${ranges.join(" and ")}.`;
}

function showReceivers(state) {
  const { unchanged, changed } = state;
  if (!unchanged?.after.control) return byId("receivers").replaceChildren();
  const columns = [unchanged, changed].filter(Boolean).map(({ after }) => after.receivers);
  const weight = (agent) => columns[0][agent] + 2 * columns.at(-1)[agent];
  const listed = [...unchanged.actors.keys()]
    .filter(weight)
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, LISTED_RECEIVERS);
  const row = (name, chances) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      chances.map((chance) => html("td", {}, percent(chance))),
    );
  const rest = (chances) => Math.max(1 - listed.reduce((sum, agent) => sum + chances[agent], 0), 0);
  const heads = ["", "No change", "With it"].slice(0, 1 + columns.length);
  byId("receivers").replaceChildren(
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        heads.map((head) => html("th", { scope: "col" }, head)),
      ),
    ),
    html(
      "tbody",
      {},
      listed.map((agent) => {
        const actor = unchanged.actors[agent];
        return row(
          [badge(styleOf(state, actor)), calledBy(actor)],
          columns.map((each) => each[agent]),
        );
      }),
      row(changed?.kept < 1 ? "Others, or it is lost" : "Others, or nobody", columns.map(rest)),
    ),
  );
}

/** Such as "7 Sancho", or "Sancho" or "Player 7" where the data gives less. */
const calledBy = ({ label, short }) =>
  /^\d+$/.test(label) && !short.endsWith(label) ? `${label} ${short}` : short;

function createMap(id, pitch) {
  const [stage, shading] = [createStage(byId(id)), controlLayer(pitch, 0.6)];
  stage.setPitch(pitch, "Pitch control");
  return (state, forecast, figures, drawn) => {
    if (!figures?.control) return stage.show();
    const { teams } = state.match;
    const step = Math.round(forecast.seconds / forecast.step);
    const places = (team) =>
      figures.means
        .filter((_, agent) => forecast.actors[agent].team === team)
        .map((path) => path[step]);
    stage.show(
      shading.paint(figures.control, teams),
      drawn && drawnLayers(state, forecast, true),
      [...teams, {}].map(({ colour }, team) =>
        pathLayer(dotsAt(places(colour && team)), { kind: "spot", colour }),
      ),
    );
  };
}

function createPanel(pitch) {
  const [before, after] = ["map-before", "map-after"].map((id) => createMap(id, pitch));
  return (state) => {
    const { play, unchanged, changed } = state;
    const forecast = changed ?? unchanged;
    showThreat(state);
    showReceivers(state);
    before(state, forecast, changed?.before ?? unchanged?.after);
    after(state, forecast, changed?.after, true);
    byId("control-time").textContent = forecast?.seconds
      ? `at +${seconds(forecast.seconds)}`
      : "now";
    byId("learnt").textContent = play.learnt
      ? "The model trained on these minutes, so it may just remember what happened."
      : "The model did not train on these minutes.";
    byId("learnt").classList.toggle("warning", play.learnt);
    const hidden = forecast?.actors.filter((actor) => !actor.ball && !actor.sampled).length;
    byId("unseen").textContent = hidden
      ? `Out of view: ${hidden} faded, estimated from earlier play. They only move with their team.`
      : "";
  };
}

function runStory({ actors }, { agent, metres, seconds: time, finished, with_ball, offer }) {
  const run = `${actors[agent].short} runs ${metres.toFixed(0)} m${with_ball ? " with the ball" : ""} in ${seconds(time)}`;
  const held = finished ? "." : ", as far as is possible.";
  if (!offer?.value) return run + held;
  const offside =
    offer.onside < 0.9 ? ` (offside in ${percent(1 - offer.onside)} of futures)` : ", onside";
  return `${run}${held} Best passed to at +${seconds(offer.seconds)}${offside}.`;
}

/** The what-if in a few sentences: the run being worked on, the pass, and who responds. */
function story(state) {
  const { changed: forecast, chosen } = state;
  const { actors, runs, pass, kept, after } = forecast;
  const run = runs.find(({ agent }) => actors[agent].id === chosen) ?? runs.at(-1);
  const moved = responders(forecast).flatMap(([agent, metres], index) => [
    index ? ", " : " Moved most: ",
    badge(styleOf(state, actors[agent])),
    `${actors[agent].short} (${metres.toFixed(1)} m)`,
  ]);
  const drawn = [
    run && runStory(forecast, run),
    pass &&
      `${actors[pass.passer].short} passes ${pass.metres.toFixed(0)} m to ${actors[pass.receiver].short} ` +
        `${pass.seconds ? `at +${seconds(pass.seconds)}` : "at once"}${pass.onside < 0.5 ? ", offside" : ""}.`,
    (pass || kept < 1) &&
      `It comes off ${percent(kept)} of the time${kept > 0.02 ? `, for a threat of ${percent(after.threat.mean / kept, 1)}` : ""}.`,
  ];
  return [
    drawn.filter(Boolean).join(" "),
    ...moved,
    moved.length ? "." : " Nobody else moves much for it.",
  ];
}

function hint({ unchanged, chosen, landmark }) {
  const carrier = unchanged?.actors[unchanged.on_ball];
  if (carrier && carrier.id === chosen)
    return `Drag ${carrier.short} to run with the ball. To pass instead, tap the grass first.`;
  return `${landmark ? `${landmark.text}. ` : ""}${HINT}`;
}

function showStatus(state) {
  const { problem, notice, view, changed } = state;
  const told = problem ?? notice ?? (view === "changed" && changed ? story(state) : hint(state));
  byId("status").replaceChildren(...[told].flat());
  // A screen reader waits until the drag is over.
  byId("status").setAttribute(
    "aria-busy",
    Boolean(changed && changed.count < state.unchanged.count),
  );
  byId("status").classList.toggle("problem", Boolean(problem));
}
