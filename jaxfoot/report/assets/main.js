// Joining the parts.

const table = runs.length && runTable(viewer());

function watch(filters) {
  table.filter(filters);
  byId("watch").scrollIntoView();
  byId("play").focus({ preventScroll: true });
}

showTeams(watch);
if (table) {
  showPlayers(watch);
  showTypes(watch);
  // The page opens on the run with most to show.
  const interest = (run) =>
    1000 * (Boolean(run.replay) + run.forecast + isKnown(run)) +
    10 * Math.min(run.pull, 3) +
    run.distance;
  table.choose(
    runs.reduce((best, run) => (interest(run) > interest(best) ? run : best)),
    false,
  );
}
byId("loading").remove();
