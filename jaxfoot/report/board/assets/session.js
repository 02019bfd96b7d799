// The board's state, and every way of changing it.

/** A drawing gets its exact figures once it has been left alone for this long. */
const SETTLE_MILLISECONDS = 200;

function createSession(match, onChange) {
  const state = {
    match,
    drawing: undefined,
    /** The server's answers: what happened, and the forecasts without and with the drawing. */
    play: undefined,
    unchanged: undefined,
    changed: undefined,
    /** "real", "unchanged" or "changed", and which future is played if not the typical one. */
    view: "real",
    sample: undefined,
    /** The id of the player, or the ball, that the tools and keys act on. */
    chosen: undefined,
    pace: "sprint",
    /** Whether the keys are in use, and whether they move a run's bend. */
    keying: false,
    bending: false,
    shade: false,
    /** Pitch control through the view's seconds, while the pitch is shaded. */
    control: undefined,
    zoom: false,
    /** The real run or pass that was jumped to. */
    landmark: undefined,
    problem: undefined,
    notice: undefined,
  };
  const record = createHistory();
  const [nextPlay, nextForecast, nextControl] = [newestOnly(), newestOnly(), newestOnly()];
  let [timer, journey, unkept] = [undefined, 0, false];

  /** `onChange` is told the names of what changed. */
  function set(changes) {
    Object.assign(state, changes);
    if (state.play) onChange(state, Object.keys(changes));
  }

  function forecast(dragging) {
    nextForecast(async () => {
      const { drawing } = state;
      const stillThere = () => sameMoment(drawing, state.drawing);
      try {
        if (!state.unchanged) {
          const unchanged = await ask("what-if", blankAt(drawing));
          if (!stillThere()) return;
          set({ unchanged });
        }
        if (!isChanged(drawing)) return;
        const changed = await ask("what-if", { ...drawing, dragging });
        if (stillThere() && isChanged(state.drawing)) set({ changed, problem: undefined });
      } catch ({ message }) {
        if (drawing === state.drawing) set({ changed: undefined, problem: message });
      }
    });
  }

  function fetchControl() {
    nextControl(async () => {
      const key = controlKey(state);
      if (!state.shade || state.control?.key === key) return;
      // Whatever is wrong with the drawing, its forecast says so.
      const control = await ask("control", {
        drawing: playedDrawing(state),
        real: state.view === "real",
      }).catch(() => {});
      if (control) set({ control: { ...control, key } });
    });
  }

  function settleSoon(keep) {
    clearTimeout(timer);
    unkept = keep;
    timer = setTimeout(() => {
      if (keep) keepDrawing();
      forecast(false);
      fetchControl();
    }, SETTLE_MILLISECONDS);
  }

  function keepDrawing() {
    record.record(state.drawing);
    unkept = false;
    set({});
  }

  function viewFor(drawing) {
    if (isChanged(drawing)) return "changed";
    return state.view === "changed" ? "real" : state.view;
  }

  /** Show a drawing of this moment while it is still being dragged. */
  function sketch(drawing) {
    clearTimeout(timer);
    const [blank, view] = [!isChanged(drawing), viewFor(drawing)];
    set({
      drawing,
      ...(view !== state.view && { view }),
      ...(blank && { changed: undefined, problem: undefined }),
    });
    forecast(true);
  }

  /** Go to another moment. `where` is what the server's /play takes, and `drawing` any part of one. */
  function goTo(where, { drawing, ...changes } = {}) {
    const mine = ++journey;
    return new Promise((arrived) =>
      nextPlay(async () => {
        try {
          const play = await ask("play", where);
          const here = { ...blankAt(play), ...drawing, period: play.period, time: play.time };
          const fresh = {
            unchanged: undefined,
            changed: undefined,
            sample: undefined,
            landmark: undefined,
          };
          const view = viewFor(here);
          set({ ...fresh, problem: undefined, play, drawing: here, view, ...changes });
          // A scrub passes many moments, and a forecast is only for the one where it stops.
          if (mine === journey) settleSoon(true);
          arrived(true);
        } catch ({ message }) {
          set({ problem: message });
          arrived(false);
        }
      }),
    );
  }

  /** Settle on a drawing, of this moment or another. */
  function draw(drawing) {
    if (!sameMoment(drawing, state.drawing))
      return goTo({ period: drawing.period, time: drawing.time }, { drawing });
    if (drawing !== state.drawing) sketch(drawing);
    keepDrawing();
    settleSoon(false);
    return true;
  }

  /** Run something slow, with a notice that says so. */
  async function busy(notice, work) {
    if (state.notice) return;
    set({ notice, problem: undefined });
    try {
      await work();
      set({ notice: undefined });
    } catch ({ message }) {
      set({ notice: undefined, problem: message });
    }
  }

  function suggest() {
    const { chosen: player, drawing } = state;
    if (!player || player === BALL)
      return set({ problem: "Tap a player first, or choose one from the menu." });
    return busy("Trying runs, with everyone else responding…", async () => {
      const { route, pace } = await ask("suggest", { drawing: withRoute(drawing, player), player });
      if (drawing === state.drawing) draw(withRoute(drawing, player, route, pace));
    });
  }

  function save(format, time) {
    const { view, play, shade: control } = state;
    const [drawing, sample] = [playedDrawing(state), shownSample(state)];
    const question = { drawing, real: view === "real", format, sample, seconds: time, control };
    return busy(`Drawing the ${format === "png" ? "picture" : "video"}…`, async () => {
      const href = URL.createObjectURL(await (await send("save", question)).blob());
      html("a", { href, download: `board-${play.clock.replace(":", "-")}.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  }

  return {
    state,
    set,
    sketch,
    draw,
    goTo,
    suggest,
    save,
    /** Change the view or its shading. */
    look(changes) {
      set(changes);
      fetchControl();
    },
    /** A step of the keys. Many in a row are undone as one. */
    nudge(drawing) {
      sketch(drawing);
      settleSoon(true);
    },
    canUndo: record.canUndo,
    undo() {
      if (unkept) keepDrawing();
      draw(record.undo());
    },
    redo: () => draw(record.redo()),
    reset: () => draw(blankAt(state.drawing)),
  };
}
