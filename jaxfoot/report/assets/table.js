// The list of runs: filters, sorting, pages and the choice of one to watch.

const ROWS = 15;
const periodName = (period) => ["1st half", "2nd half"][period - 1] ?? `period ${period}`;

const FILTERS = {
  match: (run, value) => run.match === Number(value),
  team: (run, value) => run.player.team.index === Number(value),
  player: (run, value) => run.player.index === Number(value),
  kind: (run, value) => run.name === value,
  type: (run, value) => run.type === Number(value),
  has: (run, value) => Boolean(run[value]),
};

/** Calls `onChoice(run, play)` when a run is chosen, with no run if none passes the filters. */
function runTable(onChoice) {
  const menus = byId("filters").elements;
  const headings = [...byId("runs").tHead.rows[0].cells];
  const hasPull = headings.some((heading) => heading.dataset.sort === "pull");
  const runners = grouped(runs.filter(isKnown), (run) => run.player).map(([player]) => player);
  runners.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  let [listed, page, chosen] = [runs, 0, undefined];
  let [sortKey, descending] = ["order", false];

  function row(run) {
    const place = matches.length > 1 ? matches[run.match].name : periodName(run.period);
    const time = `${run.replay ? "▶\ufe0e " : ""}${matches.length > 1 ? `P${run.period} ` : ""}${clock(run.start)}`;
    const team = teams.length > 2 && html("small", {}, run.player.team.name);
    const number = (text) => html("td", { class: "number" }, text);
    return html(
      "tr",
      { onclick: () => choose(run, true), "aria-current": run === chosen },
      html(
        "td",
        {},
        html(
          "button",
          { "aria-label": `Watch ${run.who} at ${clock(run.start)}` },
          time,
          html("small", {}, place),
        ),
      ),
      html(
        "td",
        { title: run.player.team.name },
        html("div", { class: "who" }, badge(run.player.team.kit), html("span", {}, run.who, team)),
      ),
      html("td", {}, run.name),
      number(whole(run.distance)),
      number(run.speed.toFixed(1)),
      hasPull && number(run.pull === null ? "–" : `${run.pull.toFixed(1)} m`),
    );
  }

  function draw() {
    const body = byId("runs").tBodies[0];
    const hadFocus = body.contains(document.activeElement);
    const shown = listed.slice(page * ROWS, (page + 1) * ROWS);
    body.replaceChildren(...shown.map(row));
    if (hadFocus) body.querySelector("[aria-current=true] button")?.focus({ preventScroll: true });
    byId("count").textContent = listed.length
      ? `${whole(page * ROWS + 1)}–${whole(page * ROWS + shown.length)} of ${counted(listed.length, "run")}`
      : "No run fits these filters.";
    byId("page-back").disabled = page === 0;
    byId("page-on").disabled = (page + 1) * ROWS >= listed.length;
    for (const id of ["save", "previous", "next"]) byId(id).disabled = !listed.length;
    for (const heading of headings) {
      heading.ariaSort =
        heading.dataset.sort !== sortKey ? null : descending ? "descending" : "ascending";
    }
  }

  function choose(run, play) {
    chosen = run;
    page = Math.max(0, Math.floor(listed.indexOf(run) / ROWS));
    draw();
    onChoice(run, play);
  }

  function relist() {
    const squad = runners.filter(
      (player) => menus.team.value === "" || player.team === teams[menus.team.value],
    );
    const label = (player) =>
      menus.team.value === "" ? `${player.name} (${player.team.name})` : player.name;
    setOptions(
      menus.player,
      "All players",
      squad.map((player) => [player.index, label(player)]),
    );
    const active = Object.entries(FILTERS)
      .map(([name, passes]) => [passes, menus[name].value])
      .filter(([, value]) => value !== "");
    listed = runs.filter((run) => active.every(([passes, value]) => passes(run, value)));
    const { compare } = new Intl.Collator("en", { numeric: true });
    listed.sort(({ [sortKey]: a }, { [sortKey]: b }) => {
      if (a === null || b === null) return (a === null) - (b === null);
      return (typeof a === "string" ? compare(a, b) : a - b) * (descending ? -1 : 1);
    });
    page = 0;
  }

  function filter(values) {
    for (const name of values ? Object.keys(FILTERS) : []) menus[name].value = "";
    relist();
    for (const [name, value] of Object.entries(values ?? {})) menus[name].value = value;
    if (values) relist();
    choose(listed.find((run) => run.replay) ?? listed[0], false);
  }

  function sortBy(heading) {
    descending =
      heading.dataset.sort === sortKey ? !descending : heading.classList.contains("number");
    sortKey = heading.dataset.sort;
    relist();
    draw();
  }

  const step = (by) => () => choose(listed.at((listed.indexOf(chosen) + by) % listed.length), true);
  const turn = (by) => () => {
    page += by;
    draw();
  };
  setOptions(
    menus.match,
    "All matches",
    matches.map((match, index) => [index, match.name]),
  );
  setOptions(
    menus.team,
    "All teams",
    teams.map((team) => [team.index, team.name]),
  );
  setOptions(
    menus.kind,
    "All kinds",
    grouped(runs, (run) => run.name).map(([name]) => [name, name]),
  );
  setOptions(
    menus.type,
    "All types",
    report.types.map((type, index) => [index, `${index}. ${type.words}`]),
  );
  for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
  byId("filters").addEventListener("change", () => filter());
  byId("clear").addEventListener("click", () => filter({}));
  byId("previous").addEventListener("click", step(-1));
  byId("next").addEventListener("click", step(1));
  byId("page-back").addEventListener("click", turn(-1));
  byId("page-on").addEventListener("click", turn(1));
  byId("save").addEventListener("click", () => saveCsv(listed));
  relist();
  return { choose, filter };
}

function saveCsv(listed) {
  const columns = {
    match: (run) => matches[run.match].name,
    period: (run) => run.period,
    start: (run) => run.start,
    duration: (run) => run.duration,
    team: (run) => run.player.team.name,
    player: (run) => run.who,
    name: (run) => run.name,
    type: (run) => run.type,
    metres: (run) => run.distance,
    kmh: (run) => Number(run.speed.toFixed(1)),
    pull: (run) => run.pull,
    drawn: (run) => run.drawn?.name,
  };
  // An apostrophe keeps a spreadsheet from running text as a formula.
  const cell = (value) =>
    typeof value === "string"
      ? `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`
      : value;
  const rows = listed.map((run) => Object.values(columns).map((column) => cell(column(run))));
  const text = [Object.keys(columns), ...rows].join("\r\n");
  html("a", {
    href: URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" })),
    download: "runs.csv",
  }).click();
}
