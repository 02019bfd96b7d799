// All that the reader has chosen is in the address, as in #watch?team=1&kind=In+behind&run=12,
// so that a reload, a copied link and Back all give the same view.

const parseQuery = (query) => Object.fromEntries(new URLSearchParams(query));

function addressOf({ section, ...chosen }) {
  const given = Object.entries(chosen).filter(([, value]) => value !== undefined && value !== "");
  return `#${section}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

/** Calls `onChange(state, how)` on `show`, and whenever the address changes. */
function followAddress(onChange) {
  let shown;

  function current() {
    const [name, query] = location.hash.slice(1).split("?");
    const section = byId(name)?.closest("section")?.id ?? "summary";
    return { ...parseQuery(query), section };
  }

  function show(how = {}) {
    shown = location.hash;
    onChange(current(), how);
  }

  /** `how.replace` adds no step for Back to undo. The rest of `how` goes to `onChange`. */
  function go(state, how = {}) {
    location[how.replace ? "replace" : "assign"](addressOf(state));
    show(how);
  }

  addEventListener("hashchange", () => location.hash !== shown && show({ returning: true }));
  return { show, go, change: (changes, how) => go({ ...current(), ...changes }, how) };
}
