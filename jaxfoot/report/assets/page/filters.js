// The menus that choose runs. Each offers only what the others leave, with its number of runs.

const EXTRAS = {
  __proto__: null, // The address may name anything.
  danger: ["Dangerous", (run) => run.dangerous],
  pass: ["With a pass", (run) => report.targeted.includes(run.outcome)],
  forecast: ["With a forecast", (run) => run.forecast],
  pull: ["With a pull", (run) => Number.isFinite(run.pull)],
  futures: ["With futures", (run) => run.futures],
  replay: ["With a replay", (run) => Boolean(run.replay)],
};
const { compare } = new Intl.Collator("en", { numeric: true });

/** For each key of a run: its menu's title, and the words for one of its values. */
const MENUS = {
  match: ["Match", (value) => matches[value]?.label],
  team: ["Team", (value) => teams[value]?.label],
  player: ["Player", (value) => players[value] && playerLabel(players[value])],
  kind: ["Run", (value) => value],
  outcome: ["Pass", (value) => value],
  type: ["Type", (value) => report.types[value]],
  has: ["Show", (value) => EXTRAS[value]?.[0]],
};

const namesakes = new Map(tally(players, "label"));
const playerLabel = ({ label, club }) =>
  namesakes.get(label) > 1 ? `${label}, ${teams[club].label}` : label;

const passes = (run, name, value) =>
  name === "has" ? EXTRAS[value]?.[1](run) : String(run[name]) === value;

/** The runs that pass those of the named filters that the state sets. */
function filtered(state, names = Object.keys(MENUS)) {
  const active = names.filter((name) => state[name]);
  return runs.filter((run) => active.every((name) => passes(run, name, state[name])));
}

/** A menu's [value, count] pairs among some runs. */
function choicesOf(name, among) {
  if (name !== "has") return tally(among, name);
  const count = (extra) => among.filter(EXTRAS[extra][1]).length;
  return Object.keys(EXTRAS)
    .map((extra) => [extra, count(extra)])
    .filter(([, number]) => number);
}

/** Fills a form with those of the named menus that could narrow the runs. Returns its updater. */
function createMenus(form, names, onChange) {
  const narrows = (name) => choicesOf(name, runs).some(([, count]) => count < runs.length);
  const menus = names.filter(narrows).map((name) => {
    const select = html("select", { name, onchange: () => onChange({ [name]: select.value }) });
    form.append(html("label", {}, MENUS[name][0], select));
    return select;
  });
  return (state) => {
    for (const select of menus) {
      const [{ name }, chosen] = [select, state[select.name] ?? ""];
      const others = names.filter((other) => other !== name);
      const choices = choicesOf(name, filtered(state, others));
      if (["match", "team", "type"].includes(name)) choices.sort((a, b) => a[0] - b[0]);
      if (chosen && !choices.some(([value]) => String(value) === chosen)) choices.push([chosen, 0]);
      const option = ([value, count]) =>
        new Option(`${MENUS[name][1](value) ?? value} (${whole(count)})`, value);
      select.replaceChildren(new Option("All", ""), ...choices.map(option));
      select.value = chosen;
      select.classList.toggle("active", Boolean(chosen));
      // A menu is as wide as its choice needs, and not as its longest option.
      const letters = chosen && select.selectedOptions[0].text.length;
      select.parentNode.style.flexBasis = chosen && `${34 + 7.4 * letters}px`;
    }
  };
}

/** The state's filters in words. */
const filterWords = (state, names = Object.keys(MENUS)) =>
  names
    .filter((name) => state[name])
    .map((name) => MENUS[name][1](state[name]) ?? state[name])
    .join(", ");
