// Pictures: drawn at the width that they have, with a readout, and saved as SVG or PNG.

const INK = "#222222";
const SOFT = "#6b6b6b";
const MUTED = "#a6a6a6";
const STRIPE = "#f1f1f1";
const HIGHLIGHT = "#e69f00";
const COLOURS = { gain: "#d55e00", loss: "#0072b2" };
const LETTER = 6.6;
const PNG_WIDTH = 2400;
// Of a chart from Python, in points: a wider one is too wide for a telephone.
const WIDEST_NARROW = 300;

// From values between low and high to pixels between from and to.
function scale(low, high, from, to) {
  const at = value => from + ((value - low) / (high - low)) * (to - from);
  return Object.assign(at, {
    low,
    high,
    from,
    to,
    valueAt: pixel => low + ((pixel - from) / (to - from)) * (high - low),
  });
}

function scaleAround(values, from, to) {
  const [low, high] = extent(values);
  const room = 0.06 * (high - low) || 1;
  return scale(low - room, high + room, from, to);
}

function ticksOf({ low, high, from, to }, apart) {
  const least = ((high - low) * apart) / Math.abs(to - from);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= least);
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1).map(number => (first + number) * step);
}

class Drawing {
  constructor(width) {
    this.width = width;
    this.svg = shape("svg", { "font-family": "Helvetica, Arial, sans-serif", "font-size": 11 });
  }

  add(element, address) {
    this.svg.append(address ? shape("a", { href: hashOf(address) }, element) : element);
    return element;
  }

  box(left, right, y, height, fill, look = {}, address) {
    return this.add(
      shape("rect", { x: left, y, width: Math.max(right - left, 1.5), height, fill, ...look }),
      address,
    );
  }

  line(points, look = {}) {
    return this.add(
      shape("polyline", {
        points: points.join(" "),
        fill: "none",
        stroke: INK,
        "stroke-width": 0.8,
        ...look,
      }),
    );
  }

  // `turned` is in degrees.
  text(x, y, text, { anchor = "middle", turned = 0, address, ...look } = {}) {
    const transform = `translate(${x} ${y}) rotate(${turned})`;
    return this.add(
      shape("text", { transform, y: 4, "text-anchor": anchor, fill: INK, ...look }, text),
      address,
    );
  }

  // One path, in which a dot is a line of no length.
  dots(points, stroke, size, look = {}) {
    const distinct = new Set(points.map(([x, y]) => `M${x.toFixed(0)} ${y.toFixed(0)}h0`));
    this.add(
      shape("path", {
        d: [...distinct].join(""),
        stroke,
        "stroke-width": size,
        "stroke-linecap": "round",
        ...look,
      }),
    );
  }

  // Values at even steps along x, filled from zero.
  stairs(x, y, values, fill) {
    const edge = scale(0, values.length, x.from, x.to);
    const steps = Array.from(
      values,
      (value, column) => `V${y(value || 0).toFixed(1)}H${edge(column + 1).toFixed(1)}`,
    );
    this.add(
      shape("path", {
        d: `M${x.from} ${y(0)}${steps.join("")}V${y(0)}Z`,
        fill,
        stroke: fill,
        "stroke-width": 0.4,
      }),
    );
  }

  xAxis(x, y, label, unit = 1) {
    this.line([
      [x.from, y],
      [x.to, y],
    ]);
    for (const tick of ticksOf(x, 60)) {
      this.line([
        [x(tick), y],
        [x(tick), y + 4],
      ]);
      this.text(x(tick), y + 12, `${Number((tick / unit).toPrecision(9))}`);
    }
    this.text((x.from + x.to) / 2, y + 29, label);
  }

  yAxis(y, x, label) {
    this.line([
      [x, y.from],
      [x, y.to],
    ]);
    for (const tick of ticksOf(y, 24)) {
      this.line([
        [x - 4, y(tick)],
        [x, y(tick)],
      ]);
      this.text(x - 6, y(tick), `${Number(tick.toPrecision(9))}`, { anchor: "end" });
    }
    this.text(8, (y.from + y.to) / 2, label, { turned: -90 });
  }

  // `itemAt(x, y)` gives { text, address } for what lies there, or nothing.
  finished(height, itemAt) {
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${height}`);
    return Object.assign(this.svg, { itemAt });
  }
}

// The place in `points` of the one that is nearest to (x, y), if any is near.
function nearest(points, x, y, reach = 12) {
  let best;
  points.forEach(([ownX, ownY], place) => {
    const distance = Math.hypot(ownX - x, ownY - y);
    if (distance < reach) [best, reach] = [place, distance];
  });
  return best;
}

// `draw(width)` gives an SVG element. The event "draw" calls it, once the figure is on the page.
function figure(name, caption, draw, { kind, buttons = [] } = {}) {
  const readout = make("span", { class: "readout" });
  const itemAt = event => {
    const svg = frame.firstChild;
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      svg.getScreenCTM().inverse(),
    );
    return event.target.closest("a") ? undefined : svg.itemAt?.(x, y);
  };
  const point = item => {
    readout.textContent = item?.text ?? "";
    frame.style.cursor = item?.address ? "pointer" : "";
  };
  const frame = make("div", {
    class: "frame",
    onpointermove: event => point(itemAt(event)),
    onpointerleave: () => point(),
    onclick: event => {
      const item = itemAt(event);
      point(item);
      if (item?.address) go(item.address);
    },
  });
  const restop = oneStop(frame);
  const ondraw = () => {
    frame.replaceChildren(draw(frame.clientWidth));
    point();
    restop();
  };
  const saving = [
    button("Save SVG", () =>
      download(`${name}.svg`, new Blob([svgFile(frame.firstChild)], { type: "image/svg+xml" })),
    ),
    button("Save PNG", async () => download(`${name}.png`, await pngFile(frame.firstChild))),
  ];
  const controls = make("div", { class: "controls" }, buttons, saving, readout);
  return make(
    "figure",
    { class: kind, "data-name": name, ondraw },
    frame,
    controls,
    make("figcaption", {}, caption),
  );
}

const redraw = element => element.dispatchEvent(new Event("draw"));

// A Picture of parts.py, whose text svg.py has escaped.
function chartFigure({ name, caption, svg, width }) {
  const template = make("template");
  template.innerHTML = svg;
  const element = template.content.firstChild;
  return figure(name, caption, () => element, { kind: width > WIDEST_NARROW ? "wide" : "narrow" });
}

function svgFile(svg, wanted) {
  const [copy, { width, height }] = [svg.cloneNode(true), svg.viewBox.baseVal];
  const zoom = (wanted ?? width) / width;
  filled(copy, { width: Math.round(zoom * width), height: Math.round(zoom * height) }, []);
  copy.prepend(shape("rect", { width, height, fill: "white" }));
  for (const own of copy.querySelectorAll("a")) own.replaceWith(...own.childNodes);
  return new XMLSerializer().serializeToString(copy);
}

async function pngFile(svg) {
  const image = make("img", {
    src: `data:image/svg+xml,${encodeURIComponent(svgFile(svg, PNG_WIDTH))}`,
  });
  await image.decode();
  const canvas = make("canvas", { width: image.naturalWidth, height: image.naturalHeight });
  canvas.getContext("2d").drawImage(image, 0, 0);
  return new Promise(resolve => canvas.toBlob(resolve));
}
