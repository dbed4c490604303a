// Filters the replies by model, slice and mistake, and pages through them.

const STRIP_LENGTH = 8;

const byId = (id) => document.getElementById(id);
const charts = JSON.parse(byId("charts").textContent);
for (const chart of charts) chart.slices = chart.facets.map((facet) => facet.join(": "));
const replies = charts.flatMap((chart) => chart.readings.map((reading) => ({ chart, reading })));
const filters = byId("filters").elements;

let matching = [];
let place = 0;

function addSliceOptions() {
  const groups = new Map();
  for (const [dimension, value] of charts.flatMap((chart) => chart.facets)) {
    groups.set(dimension, (groups.get(dimension) ?? new Set()).add(value));
  }
  for (const [dimension, values] of groups) {
    const names = [...values].sort().map((value) => `${dimension}: ${value}`);
    filters.slice.append(html("optgroup", { label: spoken(dimension) }, names.map((name) => new Option(name, name))));
  }
}

function applyFilters() {
  const [model, slice, verdict] = [filters.model.value, filters.slice.value, filters.verdict.value];
  matching = replies.filter(
    ({ chart, reading }) =>
      (!model || reading.model === model) &&
      (!slice || chart.slices.includes(slice)) &&
      (!verdict || reading.verdict === verdict),
  );
  // A repeat's charts come together, so that the strip does not show one chart over and over.
  matching.sort((a, b) => a.reading.repeat - b.reading.repeat);
  show(0);
}

function show(wanted) {
  place = Math.max(0, Math.min(wanted, matching.length - 1));
  const current = matching[place];
  const first = place - (place % STRIP_LENGTH);
  const thumbnails = matching.slice(first, first + STRIP_LENGTH).map((reply, step) => thumbnail(reply, first + step));
  byId("strip").replaceChildren(...thumbnails);
  byId("position").value = current ? `Reply ${place + 1} of ${matching.length}` : "No replies";
  byId("previous").disabled = place === 0;
  byId("next").disabled = place >= matching.length - 1;
  const view = current ? readingView(current.chart, current.reading) : [absent("Nothing shown here fits these filters.")];
  byId("reading").replaceChildren(...view);
}

function thumbnail({ chart, reading }, at) {
  const picture = chart.pictures.find(Boolean);
  const choose = () => {
    show(at);
    byId("strip").querySelector("[aria-current]").focus();
  };
  return html(
    "button",
    { type: "button", click: choose, ...(at === place && { "aria-current": "true" }) },
    picture && html("img", { src: picture.url, alt: "" }),
    html("span", { class: "muted" }, filters.model.value ? chart.id : reading.model),
    verdictLabel(reading),
  );
}

function setFilters(wanted) {
  for (const name of ["model", "slice", "verdict"]) {
    const [select, value] = [filters[name], wanted[name] ?? ""];
    // A rare slice may have no chart in the selection. It must then show none, not all.
    if (![...select.options].some((option) => option.value === value)) select.append(new Option(value, value));
    select.value = value;
  }
  applyFilters();
}

byId("filters").addEventListener("change", applyFilters);
byId("previous").addEventListener("click", () => show(place - 1));
byId("next").addEventListener("click", () => show(place + 1));
document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[data-model]");
  if (link) setFilters(link.dataset);
});
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !event.altKey && !event.metaKey && !event.target.matches("select")) show(place + step);
});

addSliceOptions();
setFilters({ model: filters.model.options[1].value });
