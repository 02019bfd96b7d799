// Joining the parts. Until the last lines have run, the page stays as it is without a script.

const address = followAddress(showState);
const viewer = runs.length && createViewer(address);
const showTable = viewer && createTable(address, viewer.playback);
const showPlayers = viewer && createPlayerCards(address);
const scrolled = {};
let section;

function showState(state, how) {
  const moved = state.section !== section;
  if (moved) scrolled[section] = scrollY;
  section = state.section;
  for (const each of document.querySelectorAll("section")) {
    each.classList.toggle("current", each.id === section);
  }
  for (const link of document.querySelectorAll("nav a")) {
    const target = (link.dataset.section ??= link.hash.slice(1));
    link.href = addressOf({ ...state, section: target });
    link.toggleAttribute("aria-current", target === section);
  }
  if (viewer) {
    showPlayers(state);
    viewer.show(showTable(state), state, how);
  }
  if (moved || how.play) scrollTo(0, how.returning ? (scrolled[section] ?? 0) : 0);
}

for (const link of document.querySelectorAll("[data-watch]")) {
  link.href = `#watch?${link.dataset.watch}`;
}
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  const [name, query] = link.hash.slice(1).split("?");
  const state = { ...parseQuery(query), section: name };
  const play = "watch" in link.dataset && "run" in state;
  address.go(state, { play });
  if (name === "watch" && !link.closest("nav")) byId("play").focus({ preventScroll: true });
});
addEventListener("keydown", (event) => {
  if (event.key !== " " || section !== "watch" || event.target.closest("button, select, input")) return;
  event.preventDefault();
  viewer.playback.toggle();
});
const galleries = [...document.querySelectorAll(".gallery")];
if (galleries.length) folding(galleries.at(-1), 4)(galleries);

history.scrollRestoration = "manual";
document.documentElement.classList.remove("still");
address.show();
