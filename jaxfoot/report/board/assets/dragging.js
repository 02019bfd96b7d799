// Drawing with a mouse, a finger or the keys.

const GRAB_PIXELS = { mouse: 18, finger: 28 };
const TAP_PIXELS = 6;
/** A stroke is straight unless it is this much longer by way of its corner. */
const BEND_SHARE = 0.04;
const KEY_METRES = { small: 1, large: 5, first: 4 };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const onPitch = ({ length, width }, [x, y]) => [
  clamp(x, -length / 2, length / 2),
  clamp(y, -width / 2, width / 2),
];

/** A freehand stroke as its end, after its one real corner if it has one. */
function routeAlong(stroke) {
  const [start, end] = [stroke[0], stroke.at(-1)];
  const detour = (point) => apart(start, point) + apart(point, end) - apart(start, end);
  const corner = stroke.reduce((best, point) => (detour(point) > detour(best) ? point : best));
  return detour(corner) > 0.5 + BEND_SHARE * apart(start, end) ? [corner, end] : [end];
}

/** The drawing with a handle moved. */
function withHandleAt(state, { id, bend }, point) {
  const route = routeOf(state.drawing, id) ?? [];
  const moved = bend ? [point, route.at(-1)] : [...route.slice(0, -1), point];
  return withRoute(state.drawing, id, moved, runOf(state.drawing, id)?.pace ?? state.pace);
}

function listenToPointer(board, stage, playback, session) {
  const { state } = session;
  let drag;

  /** The handle or the marker under the pointer. */
  function grabbed(event) {
    const point = stage.pointOf(event);
    const reach =
      GRAB_PIXELS[event.pointerType === "mouse" ? "mouse" : "finger"] * stage.scale.pixel;
    const handles = handlesOf(state).map((handle) => ({ ...handle, handle: true }));
    // Where they overlap, the chosen player's handle comes first and the ball last.
    const rank = ({ point: place, handle, ball, id }) =>
      apart(place, point) / reach + (ball ? 0.5 : 0) - (handle && id === state.chosen ? 0.3 : 0);
    return [...handles, ...actorsAt(state, playback.time())]
      .filter((each) => apart(each.point, point) < reach)
      .sort((a, b) => rank(a) - rank(b))[0];
  }

  /** Whose route a drag from a marker draws. The ball is too small to pick out at a player's feet. */
  function dragged({ id }) {
    const carrier = state.unchanged?.actors[state.unchanged.on_ball]?.id;
    return id === carrier && state.chosen !== id ? BALL : id;
  }

  async function begin(started) {
    const time = playback.time();
    if (started.target.handle) return;
    // In a replay, a drag starts from what is on the screen.
    if (state.view === "real" && !atMoment(time) && !isChanged(state.drawing)) {
      await session.goTo({ period: state.play.period, time: state.play.time + time });
    } else playback.seek(0);
  }

  board.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button || !state.play) return;
    const target = grabbed(event);
    if (!target) return session.set({ chosen: undefined });
    playback.pause();
    board.setPointerCapture(event.pointerId);
    drag = { target, pointer: event.pointerId, stroke: [stage.pointOf(event)] };
  });

  board.addEventListener("pointermove", async (event) => {
    if (!drag) return state.play && board.classList.toggle("over", Boolean(grabbed(event)));
    if (event.pointerId !== drag.pointer) return;
    const mine = drag;
    const { target, stroke } = mine;
    stroke.push(onPitch(state.match.pitch, stage.pointOf(event)));
    if (!mine.begun) {
      if (apart(stroke[0], stroke.at(-1)) < TAP_PIXELS * stage.scale.pixel) return;
      const id = target.handle ? target.id : dragged(target);
      board.classList.add("dragging");
      mine.begun = begin(mine).then(() => {
        mine.before = state.drawing;
        session.set({ chosen: id, keying: false, bending: false });
      });
    }
    await mine.begun;
    if (mine.abandoned) return;
    session.sketch(
      target.handle
        ? withHandleAt(state, target, stroke.at(-1))
        : withRoute(state.drawing, state.chosen, routeAlong(stroke), state.pace),
    );
  });

  async function finish(abandoned) {
    const mine = Object.assign(drag, { abandoned });
    drag = undefined;
    board.classList.remove("dragging");
    if (!mine.begun)
      return abandoned || session.set({ chosen: mine.target.id, problem: undefined });
    await mine.begun;
    session.draw(abandoned ? mine.before : state.drawing);
  }

  board.addEventListener(
    "pointerup",
    (event) => event.pointerId === drag?.pointer && finish(false),
  );
  board.addEventListener(
    "pointercancel",
    (event) => event.pointerId === drag?.pointer && finish(true),
  );
  addEventListener("keydown", ({ key }) => key === "Escape" && drag && finish(true));
}

function listenToKeys(board, playback, session, stepBy) {
  const { state } = session;

  function choose(step) {
    const ids = [...byId("player").options].map(({ value }) => value).filter(Boolean);
    const now = ids.indexOf(state.chosen);
    session.set({
      chosen: ids.at(now < 0 ? Math.min(step, 0) : (now + step) % ids.length),
      bending: false,
    });
    board.focus();
  }

  function nudge(way, far) {
    const start = actorsAt(state, 0).find(({ id }) => id === state.chosen);
    if (!start) return session.set({ problem: "Choose a player first: press N, or use the menu." });
    if (state.view !== "changed") {
      playback.seek(0);
      if (isChanged(state.drawing)) session.set({ view: "changed" });
    }
    const handle = handlesOf(state).find(
      ({ id, bend }) => id === state.chosen && Boolean(bend) === state.bending,
    );
    const metres = KEY_METRES[far ? "large" : handle ? "small" : "first"];
    const point = (handle ?? start).point.map((value, axis) => value + metres * way[axis]);
    session.set({ keying: true });
    session.nudge(withHandleAt(state, handle ?? start, onPitch(state.match.pitch, point)));
  }

  const remove = () => state.chosen && session.draw(withRoute(state.drawing, state.chosen));
  const anywhere = {
    n: () => choose(1),
    p: () => choose(-1),
    b: () =>
      session.set({
        keying: true,
        bending: !state.bending && Boolean(runOf(state.drawing, state.chosen)),
      }),
    s: session.suggest,
    z: () => session.set({ zoom: !state.zoom }),
    ",": () => stepBy(-0.2),
    ".": () => stepBy(0.2),
    "?": () => byId("help").showModal(),
    delete: remove,
    backspace: remove,
    escape() {
      playback.pause();
      playback.seek(0);
    },
  };

  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!state.play || byId("help").open || event.target === byId("moment") || event.altKey) return;
    const free = [board, document.body].includes(event.target);
    if (event.ctrlKey || event.metaKey) {
      if (key !== "z" && key !== "y") return;
      (key === "y" || event.shiftKey ? session.redo : session.undo)();
    } else if (free && ARROWS[event.key]) nudge(ARROWS[event.key], event.shiftKey);
    else if (free && key === " ") playback.toggle();
    else if (Object.hasOwn(anywhere, key) && !event.target.matches("select")) anywhere[key]();
    else return;
    event.preventDefault();
  });
}
