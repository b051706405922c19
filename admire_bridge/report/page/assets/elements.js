// Building elements. Text is only ever added as text, so no name can become markup.

const SVG = "http://www.w3.org/2000/svg";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const make = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(SVG, tag), attributes, children);

const hashOf = address => "#" + encodeURIComponent(address).replace(/%3[AD]/g, decodeURIComponent);
const link = (address, ...children) => make("a", { href: hashOf(address) }, children);
const button = (text, onclick) => make("button", { type: "button", onclick }, text);
const note = (...children) => make("p", { class: "note" }, children);
const listed = items => items.flatMap((item, place) => (place ? [", ", item] : [item]));
const range = length => Array.from({ length }, (_, place) => place);

function go(address) {
  location.hash = hashOf(address);
}

// From [name, value] pairs. Those without a value are left out.
function facts(pairs) {
  const fact = ([name, value]) =>
    value && make("div", {}, make("dt", {}, name), make("dd", {}, value));
  return make("dl", { class: "facts" }, pairs.map(fact));
}

// The Tab key stops once in `root`, and the arrow keys move among its links and buttons.
// Call what this returns whenever they have changed.
function oneStop(root) {
  const stopsIn = element => [...element.querySelectorAll("a, button")];
  const stopAt = chosen =>
    stopsIn(root).forEach(stop => (stop.tabIndex = stop === chosen ? 0 : -1));
  root.addEventListener("keydown", event => {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    const row = /Up|Down/.test(event.key) && event.target.closest("tr");
    const stops = stopsIn(root);
    const ahead =
      step > 0
        ? stops.slice(stops.indexOf(event.target) + 1)
        : stops.slice(0, stops.indexOf(event.target)).reverse();
    const next = ahead.find(stop => !row || !row.contains(stop));
    if (!next) return;
    event.preventDefault();
    const chosen = row ? stopsIn(next.closest("tr"))[0] : next;
    stopAt(chosen);
    chosen.focus();
  });
  return () =>
    stopAt(root.contains(document.activeElement) ? document.activeElement : stopsIn(root)[0]);
}

function download(name, blob) {
  const address = URL.createObjectURL(blob);
  make("a", { href: address, download: name.replace(/[^\w.-]+/g, "_") }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
