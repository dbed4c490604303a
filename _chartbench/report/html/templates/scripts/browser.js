// Shows the chart that the state names, and turns clicks, keys and the history into new states.

const STRIP_LENGTH = 8;

const browser = byId("browser");
const controls = [...browser.querySelectorAll("#filters [name]")];

let state = DEFAULTS;
let matching = [];
let place = -1; // in `matching`; -1 if the chart is not among them

function addOptions() {
  const dimensions = Map.groupBy(charts.flatMap((chart) => chart.facets), ([dimension]) => dimension);
  const option = (name) => new Option(name, name);
  for (const control of controls) {
    if (["model", "versus"].includes(control.name)) control.append(...models.map(option));
    if (!control.name.startsWith("slice")) continue;
    for (const [dimension, facets] of dimensions) {
      const names = [...new Set(facets.map((facet) => facet.join(": ")))].sort(new Intl.Collator("en", { numeric: true }).compare);
      control.append(html("optgroup", { label: spoken(dimension) }, names.map(option)));
    }
  }
}

function show(wanted) {
  matching = matchingCharts(wanted);
  // A chart that is asked for by its id is shown even if the filters exclude it.
  const chart = wanted.chart ? chartsById.get(wanted.chart) : (chartsById.get(wanted.search.trim()) ?? matching[0]?.chart);
  state = { ...wanted, chart: chart?.id ?? wanted.chart };
  place = matching.findIndex((match) => match.chart === chart);

  const focused = browser.contains(document.activeElement) && document.activeElement;
  showControls(chart);
  const first = Math.max(place, 0) - (Math.max(place, 0) % STRIP_LENGTH);
  byId("strip").replaceChildren(...matching.slice(first, first + STRIP_LENGTH).map(thumbnail));
  const why = state.chart ? `“${state.chart}” is not on this page.` : "Nothing on this page matches these filters.";
  byId("reading").replaceChildren(...(chart ? chartView(chart, state, go) : [absent(why)]));
  if (focused && !focused.isConnected) {
    const successor = focused.dataset.focus && browser.querySelector(`[data-focus=${focused.dataset.focus}][aria-current]`);
    (successor || browser).focus({ preventScroll: true });
  }
}

function showControls(chart) {
  for (const control of controls) {
    const value = state[control.name];
    // A link may name a slice that has no chart here. It must then show none, not all.
    if (control.options && ![...control.options].some((option) => option.value === value)) {
      control.append(new Option(value, value));
    }
    if (control.value !== value) control.value = value;
  }
  const outside = matching.length ? `Not among the ${numberText(matching.length)} that match` : chart ? "None matches" : `No ${noun}s`;
  const name = noun[0].toUpperCase() + noun.slice(1);
  byId("position").value = place < 0 ? outside : `${name} ${numberText(place + 1)} of ${numberText(matching.length)}`;
  byId("left-out").textContent = leftOutNote(state, matching);
  // Not `disabled`, which would drop the focus.
  byId("previous").ariaDisabled = !matching[place - 1];
  byId("next").ariaDisabled = !matching[place + 1];
}

function thumbnail({ chart, readings: [reading] }) {
  const picture = chart.pictures.find(Boolean);
  return choice(
    "thumbnail",
    chart.id === state.chart,
    () => go({ chart: chart.id, repeat: "" }),
    picture && html("img", { src: picture.url, alt: "" }),
    html("span", { class: "muted" }, chart.id),
    models.length > 0 && verdictLabel(reading),
  );
}

function go(changes, { section = "browser", replace = false } = {}) {
  const swapsModels = state.versus && changes.model === state.versus;
  show({ ...state, ...(swapsModels && { versus: state.model }), ...changes });
  const address = addressOf(section, state);
  if (address !== location.hash) history[replace ? "replaceState" : "pushState"]("visited", "", address);
}

function turn(step, options) {
  const match = matching[place + step];
  if (match) go({ chart: match.chart.id, repeat: "" }, options);
}

function enter(section) {
  byId(section)?.scrollIntoView();
  if (section === "browser") browser.focus({ preventScroll: true });
  else if (browser.contains(document.activeElement)) document.activeElement.blur();
}

// On Back, Forward and a reload, the web browser restores the scroll position itself.
function followAddress() {
  const address = parseAddress(location.hash);
  show(address.state);
  if (address.section === "browser" && !browser.contains(document.activeElement)) browser.focus({ preventScroll: true });
  if (history.state) return;
  enter(address.section);
  history.replaceState("visited", "");
}

byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("input", ({ target: { name, value } }) => {
  const keepsChart = name === "model" || !value;
  const isStillTyping = name === "search" && state.search !== "" && value !== "";
  go({ [name]: value, repeat: "", ...(!keepsChart && { chart: "" }) }, { replace: isStillTyping });
});
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
browser.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const { top, bottom } = browser.getBoundingClientRect();
  const needsArrows = event.target.matches("select, [type=search], .scroll");
  if (!step || hasModifier(event) || needsArrows || top > innerHeight || bottom < 0) return;
  event.preventDefault();
  turn(step, { replace: event.repeat });
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || hasModifier(event)) return;
  event.preventDefault();
  const address = parseAddress(link.hash);
  go(address.hasState ? address.state : {}, { section: address.section });
  enter(address.section);
});
addEventListener("popstate", followAddress);

addOptions();
followAddress();
