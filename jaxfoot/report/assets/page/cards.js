// The cards are in the page already. This folds long lists of them, and ranks the players' cards.

const PLAYER_FILTERS = ["team", "kind"];

/** Returns a function that shows the first few of some items. Paper shows them all. */
function folding(after, atOnce) {
  let [items, shown] = [[], 0];
  const more = html("button", { class: "more", onclick: () => unfold(shown + atOnce, shown) });
  function unfold(count, focused) {
    shown = count;
    items.forEach((item, index) => item.classList.toggle("folded", index >= shown));
    more.textContent = `Show more (${whole(items.length - shown)})`;
    more.hidden = shown >= items.length;
    items[focused]?.querySelector("a")?.focus();
  }
  after.after(more);
  return (chosen) => {
    items = chosen;
    unfold(atOnce);
  };
}

/** Returns a function that ranks the players by their runs of a state's team and kind. */
function createPlayerCards(address) {
  const list = byId("players").querySelector(".cards");
  const cards = new Map(
    [...list.children].map((card) => [Number(parseQuery(card.dataset.filters).player), card]),
  );
  const showMenus = createMenus(byId("player-filters"), PLAYER_FILTERS, address.change);
  const fold = folding(list, 40);
  let before;
  return (state) => {
    const only = filterWords(state, PLAYER_FILTERS);
    if (only === before) return;
    before = only;
    showMenus(state);
    const own = filtered(state, PLAYER_FILTERS);
    const counts = tally(own, "player");
    counts.sort(([a], [b]) => players[a].anonymous - players[b].anonymous);
    for (const card of cards.values()) card.classList.add("folded");
    const ranked = counts.map(([player, count]) => {
      const card = cards.get(player);
      if (!players[player].anonymous) {
        card.firstElementChild.dataset.rank = 1 + counts.findIndex(([, other]) => other === count);
      }
      for (const bar of card.querySelectorAll(".bar")) {
        bar.classList.toggle("chosen", bar.firstChild.textContent === state.kind);
      }
      return card;
    });
    list.prepend(...ranked);
    fold(ranked);
    byId("player-count").textContent =
      `${only || "In all"}: ${counted(own.length, "run")}, on ${counted(ranked.length, "card")}.` +
      (report.kinds[state.kind] ? ` ${state.kind}: ${report.kinds[state.kind]}.` : "");
  };
}
