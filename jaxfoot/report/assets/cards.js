// The summaries: teams, players and run types. Each leads to its runs through `watch(filters)`.

const LEAST_MINUTES_FOR_RATE = 20;
const TEAM_MAP = { most: 250, head: 1.5 };
const PLAYER_MAP = { most: 50, head: 2.4 };
const MOST_NUMBERED_TYPES = 24;

const figure = (value, label) =>
  html("div", {}, html("b", {}, value), html("span", { class: "muted" }, label));
const figures = (...items) => html("div", { class: "figures" }, items);
const meanLength = (own) => `${whole(sum(own, (run) => run.distance) / own.length)} m`;
const isKnown = (run) => !run.player.anonymous;

function bars(groups, longest, map, choose) {
  const bar = ([name, members]) =>
    html(
      "button",
      { class: "bar", onclick: () => choose(name), ...lighting(map, name) },
      html("span", {}, name),
      html("i", { style: `width:${(100 * members.length) / longest}%` }),
      html("b", {}, whole(members.length)),
    );
  return html("div", { class: "bars" }, groups.map(bar));
}

function showTeams(watch) {
  const byTeam = new Map(grouped(runs, (run) => run.player.team));
  const kinds = (own) => grouped(own, (run) => run.name);
  const mostOfAKind = Math.max(...[...byTeam.values()].map((own) => kinds(own)[0][1].length));

  function card(team) {
    const own = byTeam.get(team) ?? [];
    const map = runMap(own, `Where ${team.name} made their runs`, TEAM_MAP);
    const leaders = grouped(own.filter(isKnown), (run) => run.player).slice(0, 3);
    // Two teams share a scale. Among more, each may have played a different number of matches.
    const longest = teams.length === 2 ? mostOfAKind : kinds(own)[0]?.[1].length;
    return html(
      "article",
      { class: `panel team kit-${team.kit}` },
      html("h3", {}, badge(team.kit), team.name),
      figures(
        figure(whole(own.length), own.length === 1 ? "off-ball run" : "off-ball runs"),
        figure(`${whole((100 * team.minutesWithBall) / team.minutes)}%`, "possession"),
        own.length && figure(meanLength(own), "average run"),
        matches.length > 1
          ? figure(whole((90 * own.length) / (team.minutesInView || 1)), "per 90 in view")
          : figure(whole(own.filter((run) => run.name === "In behind").length), "in behind"),
      ),
      own.length
        ? html(
            "div",
            { class: "split" },
            map,
            bars(kinds(own), longest, map, (kind) => watch({ team: team.index, kind })),
          )
        : html("p", { class: "muted" }, "No off-ball run was found for this team."),
      leaders.length &&
        html(
          "p",
          {},
          html("b", {}, "Most runs: "),
          leaders.map(([player, made]) => `${player.name} (${whole(made.length)})`).join(", ") +
            ".",
        ),
    );
  }
  // In one club's season, that club has the most minutes and comes first.
  showCards(
    byId("team-cards"),
    [...teams].sort((a, b) => b.minutes - a.minutes),
    card,
    6,
  );
}

function showPlayers(watch) {
  const everyone = grouped(runs.filter(isKnown), (run) => run.player);

  function card([player, own]) {
    const map = runMap(own, `Where ${player.name} ran`, PLAYER_MAP);
    const kinds = grouped(own, (run) => run.name).slice(0, 3);
    const position = capital(player.position) + (player.guessed ? "*" : "");
    return html(
      "article",
      { class: `panel player kit-${player.team.kit}` },
      html("h3", {}, badge(player.team.kit), player.name),
      html("p", { class: "muted" }, player.team.name),
      html("p", { class: "muted" }, `${position} · ${whole(Math.ceil(player.minutes))} min in view`),
      figures(
        figure(whole(own.length), own.length === 1 ? "run" : "runs"),
        player.minutes >= LEAST_MINUTES_FOR_RATE &&
          figure(((90 * own.length) / player.minutes).toFixed(1), "per 90"),
        figure(meanLength(own), "average"),
      ),
      map,
      bars(kinds, own.length, map, (kind) => watch({ player: player.index, kind })),
      html(
        "button",
        {
          onclick: () => watch({ player: player.index }),
          "aria-label": `Watch the runs of ${player.name}`,
        },
        "Watch these runs",
      ),
    );
  }

  const squad = byId("squad");
  const inSquad = ([player]) => squad.value === "" || player.team === teams[squad.value];
  const show = () => showCards(byId("player-cards"), everyone.filter(inSquad), card, 12);
  setOptions(
    squad,
    "All teams",
    teams.map((team) => [team.index, team.name]),
  );
  squad.addEventListener("change", show);
  show();
}

function showTypes(watch) {
  const groups = grouped(runs, (run) => run.type).sort((a, b) => a[0] - b[0]);
  const curves = report.types.map((type) => type.curve.map(([x, y]) => [x, -y]));
  const beyond = Math.max(
    ...curves.flat().map(([x, y]) => Math.max(Math.abs(x) - 52.5, Math.abs(y) - 34)),
  );
  const map = pitch(
    { length: 105, width: 68 },
    "The run types, relative to the team",
    Math.max(3, beyond + 2),
  );
  const commonest = Math.max(...groups.map(([, members]) => members.length));
  map.classList.toggle("crowded", groups.length > MOST_NUMBERED_TYPES);
  map.append(svg("path", { class: "centroid", d: "M-1.5,0h3M0,-1.5v3" }));

  for (const [type, members] of groups) {
    const [x, y] = curves[type][0];
    const handlers = { onclick: () => watch({ type }), ...lighting(map, type) };
    const thickness = `--weight:${members.length / commonest}`;
    map.append(
      svg(
        "g",
        { class: "curve", "data-key": type, onclick: handlers.onclick },
        svg("path", { class: "arrow", d: arrow(curves[type], 1.8), style: thickness }),
        svg("circle", { cx: x, cy: y, r: 1.6 }),
        svg("text", { x, y }, String(type)),
      ),
    );
    const { words } = report.types[type];
    const [, usualName = "", headline = words, rest = ""] =
      words.match(/^(.*: )?(\d+ m [^,]*), (.*)$/s) ?? [];
    byId("type-list").append(
      html(
        "button",
        { class: "kind", ...handlers },
        html("i", {}, String(type)),
        html(
          "span",
          {},
          html("b", {}, headline),
          html("span", { class: "muted" }, capital(usualName + rest)),
        ),
        counted(members.length, "run"),
      ),
    );
  }
  byId("type-map").append(map);
}
