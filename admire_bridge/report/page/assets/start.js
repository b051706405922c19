// Shows the view that the address names. The analysis's script has defined `Analysis`, which
// knows the names, and gives a view as { title, subtitle, content }.

const data = await unpack(document.getElementById("data").textContent);
for (const section of data.sections) {
  section.blocks = section.blocks.map(block => (block.columns ? new Rows(block) : block));
}
const tables = new Map(
  data.sections.flatMap(({ blocks }) => blocks.filter(own => own.file).map(own => [own.file, own])),
);
const analysis = new Analysis(data, tables);

const [main, lookup] = [document.querySelector("main"), document.getElementById("lookup")];
const subject = document.title;
// By address. A view that is opened again is as it was left: searched, sorted and scrolled.
const opened = new Map();
const MOST_KEPT = 20;
let current;

function sectionView(name) {
  if (name === "input")
    return {
      title: "Input and options",
      content: document.getElementById("input").content.cloneNode(true),
    };
  const section = data.sections.find(own => own.name === name && own.title);
  const block = own =>
    own instanceof Rows
      ? make(
          "div",
          {},
          own.title && make("h3", {}, own.title),
          make("p", {}, own.text),
          new Table(own, analysis, { first: section.blocks.length > 1 ? 15 : 50 }).element,
        )
      : chartFigure(own);
  return (
    section && {
      title: section.title,
      content: make("div", { class: "gallery" }, section.blocks.map(block)),
    }
  );
}

function unknownView(address) {
  const similar = analysis.similar(address.replace(/^\w+=/, "").toLowerCase()).slice(0, 30);
  return {
    title: "Unknown name",
    content: [
      make(
        "p",
        {},
        `This report has no ${analysis.kinds} called “${address.replace(/^\w+=/, "")}”.`,
      ),
      similar.length &&
        make("p", {}, "Names that hold it: ", listed(similar.map(name => link(name, name)))),
    ],
  };
}

function viewAt(address) {
  const known = address
    ? (address.startsWith("/") && sectionView(address.slice(1))) || analysis.view(address)
    : analysis.overview();
  const { title, subtitle, content } = known || unknownView(address);
  const heading =
    title && make("h2", { tabindex: -1 }, title, subtitle && [" ", make("small", {}, subtitle)]);
  return { title, heading, element: make("section", {}, heading, content), scrolled: 0 };
}

function addressNow() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

function tellAll(selector, type, detail) {
  for (const element of main.querySelectorAll(selector))
    element.dispatchEvent(new CustomEvent(type, { detail }));
}

function show() {
  const [address, isReturn] = [addressNow(), history.state === "seen"];
  if (current) Object.assign(current, { scrolled: scrollY, focused: document.activeElement });
  current = opened.get(address) ?? viewAt(address);
  opened.delete(address);
  opened.set(address, current);
  if (opened.size > MOST_KEPT) opened.delete(opened.keys().next().value);
  history.replaceState("seen", "");

  main.replaceChildren(current.element);
  tellAll("figure", "draw");
  document.title = current.title ? `${current.title} · ${subject}` : subject;
  for (const own of document.querySelectorAll("nav a"))
    own.ariaCurrent = own.hash.slice(1) === address ? "page" : null;
  (isReturn && main.contains(current.focused) ? current.focused : current.heading)?.focus?.({
    preventScroll: true,
  });
  scrollTo(0, isReturn ? current.scrolled : 0);
  main.dataset.address = address;
}

lookup.placeholder = lookup.ariaLabel = analysis.kinds[0].toUpperCase() + analysis.kinds.slice(1);
lookup.form.addEventListener("submit", event => {
  event.preventDefault();
  go(lookup.value.trim());
});
let width = innerWidth;
addEventListener("resize", () => {
  if (width !== innerWidth) tellAll("figure", "draw");
  width = innerWidth;
});
addEventListener("beforeprint", () => tellAll(".table", "printing", true));
addEventListener("afterprint", () => tellAll(".table", "printing", false));
addEventListener("hashchange", show);
history.scrollRestoration = "manual";
show();
main.ariaBusy = null;
