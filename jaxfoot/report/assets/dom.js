// Building elements and formatting values. Strings only ever become text nodes, never markup.

const byId = (id) => document.getElementById(id);

function fill(node, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

const html = (tag, properties = {}, ...children) =>
  fill(document.createElement(tag), properties, children);
const svg = (tag, properties = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

const whole = (number) => Math.round(number).toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${Math.round(number) === 1 ? "" : "s"}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const badge = (kit) => html("span", { class: `badge kit-${kit}` });

function clock(seconds) {
  const passed = Math.floor(Math.abs(seconds));
  return `${seconds < 0 ? "-" : ""}${Math.floor(passed / 60)}:${String(passed % 60).padStart(2, "0")}`;
}

/** The items under each key, as [key, items] pairs with the largest group first. */
function grouped(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

/** Replace a menu's [value, label] options, keeping the choice if it is still among them. */
function setOptions(select, everything, options) {
  const chosen = select.value;
  select.replaceChildren(
    ...[["", everything], ...options].map(([value, label]) => new Option(label, value)),
  );
  select.value = options.some(([value]) => String(value) === chosen) ? chosen : "";
}

/** Show a card for each item, some at a time. */
function showCards(container, items, card, atOnce) {
  const more = html("button", {
    class: "more",
    onclick: () => add()[0].querySelector("button")?.focus(),
  });
  let shown = 0;
  function add() {
    const cards = items.slice(shown, (shown += atOnce)).map(card);
    more.before(...cards);
    more.textContent = `Show more (${whole(items.length - shown)})`;
    if (shown >= items.length) more.remove();
    return cards;
  }
  container.replaceChildren(more);
  add();
}
