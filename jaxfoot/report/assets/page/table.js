// The list of runs: sorting, pages, the keyboard, printing and the CSV.

const ROWS = 30;
const LEADERS = 4;
const USUAL_ORDER = runs.some((run) => Number.isFinite(run.value)) ? "-value" : "-metres";

const cellText = (run, { key, digits }) =>
  digits === null ? run[key] : Number.isFinite(run[key]) ? run[key].toFixed(digits) : "";

/** `order` is a column's key, after a minus for highest first. Blanks always come last. */
function sorted(chosen, order) {
  const [key, sign] = [order.replace(/^-/, ""), order.startsWith("-") ? -1 : 1];
  const of = (run) => (key === "time" ? run.order : (run[key] ?? null));
  return chosen.sort((one, other) => {
    const [a, b] = [of(one), of(other)];
    const by =
      a === null || b === null
        ? (a === null) - (b === null)
        : sign * (typeof a === "string" ? compare(a, b) : a - b);
    return by || one.merit - other.merit;
  });
}

/** Returns a function that lists a state's runs, and gives the chosen one. */
function createTable(address, playback) {
  const [table, body] = [byId("runs"), byId("runs").tBodies[0]];
  const showMenus = createMenus(byId("filters"), Object.keys(MENUS), (changes) =>
    address.change({ ...changes, run: "" }),
  );
  let [listed, columns, page, chosen, order] = [[], [], 0];

  const watch = (run, how) => address.change({ run: run.run }, { play: true, ...how });
  const beside = (by) => listed.at((listed.indexOf(chosen) + by) % listed.length);
  const classOf = ({ key, digits }) => `${key}${digits === null ? "" : " number"}`;

  function sorter({ key, heading, digits }) {
    const first = digits === null ? key : `-${key}`;
    const next = order !== first ? first : digits === null ? `-${key}` : key;
    const onclick = () => {
      address.change({ sort: next, run: "" }, { replace: true });
      table.querySelector(`[data-sort=${key}]`).focus();
    };
    const way = { [key]: "ascending", [`-${key}`]: "descending" }[order];
    return html("button", { "data-sort": key, onclick, ...(way && { "data-order": way }) }, heading);
  }

  /** The kind of run shares the player's cell. */
  const cells = (make) => columns.filter(({ key }) => key !== "kind").map(make);

  function heading(column) {
    const sorters = columns
      .filter(({ key }) => key === column.key || (key === "kind" && column.key === "who"))
      .map(sorter);
    const way = sorters.map((button) => button.dataset.order).find(Boolean);
    return html("th", { class: classOf(column), ...(way && { "aria-sort": way }) }, sorters);
  }

  function row(run) {
    const own = {
      time: () =>
        html(
          "button",
          { "aria-label": `Play ${run.who} at ${run.time}` },
          `${run.replay ? "▶\ufe0e " : ""}${run.time}`,
        ),
      who: () => [
        badge(teams[run.team]),
        html("span", {}, run.who),
        html("small", {}, run.kind),
        matches.length > 1 && html("small", {}, matches[run.match].against[run.team]),
      ],
    };
    const cell = (column) =>
      html("td", { class: classOf(column) }, own[column.key]?.() ?? (cellText(run, column) || "–"));
    const onclick = () =>
      run === chosen && playback.isPlaying() ? playback.pause() : watch(run, { resume: true });
    return html("tr", { onclick, "aria-current": run === chosen }, cells(cell));
  }

  function draw(shown = listed.slice(page * ROWS, (page + 1) * ROWS)) {
    const hadFocus = body.contains(document.activeElement);
    table.tHead.replaceChildren(html("tr", {}, cells(heading)));
    body.replaceChildren();
    for (const run of shown) body.append(row(run));
    const current = body.querySelector("[aria-current=true]");
    if (hadFocus) current?.querySelector("button").focus({ preventScroll: true });
    byId("count").textContent = listed.length
      ? `${whole(page * ROWS + 1)}–${whole(page * ROWS + shown.length)} of ${counted(listed.length, "run")}`
      : "No run fits these filters.";
    byId("page-back").disabled = page === 0;
    byId("page-on").disabled = (page + 1) * ROWS >= listed.length;
    for (const id of ["save", "previous", "next"]) byId(id).disabled = !listed.length;
    // Only the list's own box scrolls, where it has one: the pitch must stay in view.
    const box = byId("rows");
    const top = current ? current.offsetTop - table.tHead.offsetHeight : 0;
    const bottom = current ? current.offsetTop + current.offsetHeight - box.clientHeight : 0;
    box.scrollTop = clamp(box.scrollTop, bottom, top);
  }

  const turn = (by) => () => {
    page += by;
    draw();
    if (byId("rows").getBoundingClientRect().top < 0) byId("listing").scrollIntoView();
  };
  body.addEventListener("keydown", (event) => {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    watch(beside(by), { play: false, replace: true });
  });
  const cleared = Object.fromEntries([...Object.keys(MENUS), "run"].map((name) => [name, ""]));
  byId("clear").addEventListener("click", () => address.change(cleared));
  byId("previous").addEventListener("click", () => watch(beside(-1)));
  byId("next").addEventListener("click", () => watch(beside(1)));
  byId("page-back").addEventListener("click", turn(-1));
  byId("page-on").addEventListener("click", turn(1));
  byId("save").addEventListener("click", () => saveCsv(listed, columns));
  addEventListener("beforeprint", () => draw(listed));
  addEventListener("afterprint", () => draw());

  return (state) => {
    showMenus(state);
    order = state.sort ?? USUAL_ORDER;
    listed = sorted(filtered(state), order);
    chosen =
      listed.find((run) => String(run.run) === state.run) ??
      listed.find((run) => run.replay) ??
      listed[0];
    page = Math.max(0, Math.floor(listed.indexOf(chosen) / ROWS));
    const withPull = listed.filter(EXTRAS.pull[1]).length >= report.usualShare * listed.length;
    columns = report.columns.filter(({ key }) => key !== "pull" || withPull);
    table.classList.toggle("with-pull", columns.some(({ key }) => key === "pull"));
    const leaders = tally(listed, "player").slice(0, LEADERS);
    const names = leaders.map(([player, count]) => `${players[player].label} (${count})`);
    byId("leaders").textContent = leaders.length > 1 ? `Most runs here: ${names.join(", ")}.` : "";
    const only = filterWords(state);
    byId("watch").dataset.listed = only
      ? `${whole(listed.length)} of the ${counted(runs.length, "run")}: ${only}`
      : `All ${counted(runs.length, "run")}`;
    draw();
    return chosen;
  };
}

/** The listed runs under the screen's headings, with what its menus and badges say of each. */
function saveCsv(listed, columns) {
  const fields = [
    ["Match", (run) => matches[run.match].label],
    ["Team", (run) => teams[run.team].label],
    ...columns.map((column) => [column.heading, (run) => cellText(run, column)]),
    ["Type", (run) => run.type],
    ["Run number", (run) => run.run],
  ];
  // An apostrophe keeps a spreadsheet from running text as a formula.
  const cell = (value) =>
    `"${String(value)
      .replace(/^[=+\-@\t\r]/, "'$&")
      .replaceAll('"', '""')}"`;
  const rows = listed.map((run) => fields.map(([, field]) => cell(field(run))));
  const text = [fields.map(([heading]) => cell(heading)), ...rows].join("\r\n");
  html("a", {
    href: URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" })),
    download: "runs.csv",
  }).click();
}
