// A pitch that fills its container, closes in on the play, and draws layers at a time.
// A layer is { node, draw(time, scale) }. `scale.pixel` is the metres in a pixel, and
// `scale.marker` the radius of a player's marker in metres.

const PITCH_MARGIN = 3;
/** A marker's radius in pixels. The least holds two digits of 11 px. */
const MARKER_PIXELS = { least: 9, most: 14 };
const MARKER_METRES = 1.1;

/** The container needs a size of its own: the pitch takes its shape from it. */
function createStage(container) {
  const [stripes, markings] = ["stripes", "markings"].map((name) => svg("path", { class: name }));
  const drawn = svg("g");
  const field = svg("svg", { class: "pitch live", role: "img" }, stripes, markings, drawn);
  let [pitch, focus, layers, time] = [undefined, undefined, [], 0];
  const scale = { pixel: 1, marker: 1 };

  /** The middle and the size of what must be in view along one axis. */
  function extent(axis) {
    const half = [pitch.length, pitch.width][axis] / 2 + PITCH_MARGIN;
    const values = focus?.points.filter(isSeen).map((point) => point[axis]) ?? [];
    if (!values.length) return { half, middle: 0, size: 2 * half };
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const reach = Math.max(half, 2 - low, 2 + high);
    const size = Math.min(Math.max(high - low + 2 * focus.margin, focus.least), 2 * reach);
    return { half: reach, middle: (low + high) / 2, size };
  }

  function fit() {
    const pixels = [container.clientWidth, container.clientHeight];
    if (!pitch || !pixels[0] || !pixels[1]) return;
    const axes = [0, 1].map(extent);
    scale.pixel = Math.max(...axes.map(({ size }, axis) => size / pixels[axis]));
    scale.marker =
      scale.pixel * clamp(MARKER_METRES / scale.pixel, MARKER_PIXELS.least, MARKER_PIXELS.most);
    const [width, height] = pixels.map((count) => count * scale.pixel);
    const [x, y] = [width, height].map((size, axis) => {
      const slack = Math.max(0, axes[axis].half - size / 2);
      return clamp(axes[axis].middle, -slack, slack);
    });
    field.setAttribute("viewBox", [x - width / 2, -y - height / 2, width, height].join(" "));
    draw(time);
  }

  function draw(now) {
    time = now;
    for (const layer of layers) layer.draw(time, scale);
  }

  container.classList.add("stage");
  container.replaceChildren(field);
  new ResizeObserver(fit).observe(container);
  return {
    field,
    scale,
    draw,
    /** `outline` is what `markings.svg_pitch` gives. `label` is for screen readers. */
    setPitch(outline, label) {
      pitch = outline;
      stripes.setAttribute("d", pitch.stripes);
      markings.setAttribute("d", pitch.markings);
      field.setAttribute("aria-label", label);
      fit();
    },
    /** Close in on some points, or show the whole pitch if there are none. Lengths are metres. */
    frame(points, { margin = 7, least = 36 } = {}) {
      focus = points && { points, margin, least };
      fit();
    },
    /** Replace the layers. Later ones lie on top, and falsy ones are left out. */
    show(...chosen) {
      layers = chosen.flat().filter(Boolean);
      drawn.replaceChildren(...layers.map((layer) => layer.node));
      draw(time);
    },
    /** The point under a pointer event. */
    pointOf({ clientX, clientY }) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
        field.getScreenCTM().inverse(),
      );
      return [x, -y];
    },
  };
}
