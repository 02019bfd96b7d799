// Play, pause, the time line, the clock and the speed. Times are in seconds.

const SPEEDS = [
  [1, "1×"],
  [0.5, "½×"],
  [0.25, "¼×"],
];
const SCRUB_SECONDS = 0.04;

/** Fills the container with the controls, and calls `onTime(time)` whenever the time moves. */
function createPlayback(container, onTime) {
  const button = html("button", { id: "play", class: "primary", type: "button" }, "Play");
  const span = html("span", { class: "span" });
  const scrub = html("input", { id: "scrub", type: "range", step: "any", "aria-label": "Time" });
  const reading = html("span", { id: "clock" });
  const speed = html("select", { id: "speed", "aria-label": "Speed" });
  speed.append(...SPEEDS.map(([value, label]) => new Option(label, value)));
  let [range, time, request] = [undefined, 0, undefined];

  function showState() {
    button.textContent = request ? "Pause" : range && time >= range.end ? "Replay" : "Play";
  }

  function seek(to) {
    if (!range) return;
    time = clamp(to, range.start, range.end);
    scrub.value = time;
    reading.textContent = range.clock(time);
    scrub.setAttribute("aria-valuetext", reading.textContent);
    showState();
    onTime(time);
  }

  function pause() {
    cancelAnimationFrame(request);
    request = undefined;
    showState();
  }

  /** Goes on from where it is, and stays at the end. From there it starts again. */
  function play() {
    if (!range || request) return;
    if (time >= range.end) seek(range.start);
    let before;
    request = requestAnimationFrame(function advance(now) {
      request = requestAnimationFrame(advance);
      seek(time + ((now - (before ?? now)) / 1000) * speed.value);
      before = now;
      if (time >= range.end) pause();
    });
    showState();
  }

  function moveTo(to) {
    pause();
    // A slider's value is rounded, so its far end may fall just short of the real one.
    seek(range.end - to < 1e-3 ? range.end : to);
  }

  const toggle = () => (request ? pause() : play());
  button.addEventListener("click", toggle);
  scrub.addEventListener("input", () => moveTo(Number(scrub.value)));
  scrub.addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (event.key === " ") toggle();
    else if (steps) moveTo(time + steps * SCRUB_SECONDS * (event.shiftKey ? 25 : 1));
    else return;
    event.preventDefault();
  });
  container.classList.add("playback");
  container.replaceChildren(button, html("div", { class: "timeline" }, span, scrub), reading, speed);

  return {
    seek,
    play,
    pause,
    toggle,
    time: () => time,
    isPlaying: () => Boolean(request),
    /**
     * Stop, and take { start, end, clock(time), time, marked: [from, to], colour }, of which the
     * last three are optional. With nothing, the controls are disabled.
     */
    load(chosen) {
      range = chosen;
      pause();
      scrub.disabled = button.disabled = !range;
      span.hidden = !range?.marked;
      reading.textContent = "";
      if (!range) return;
      [scrub.min, scrub.max] = [range.start, range.end];
      if (range.marked) {
        const share = (at) => 100 * clamp((at - range.start) / (range.end - range.start), 0, 1);
        const [from, to] = range.marked.map(share);
        span.style.cssText = `left:${from}%;right:${100 - to}%;--team:${range.colour}`;
      }
      seek(range.time ?? range.start);
    },
  };
}
