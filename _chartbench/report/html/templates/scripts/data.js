// What the page holds, as browser.py wrote it. A page of `view` has no models.

const { noun, total, counts, models = [] } = JSON.parse(byId("browser-data").textContent);
const charts = JSON.parse(byId("charts").textContent);
const chartsById = new Map(charts.map((chart) => [chart.id, chart]));
for (const chart of charts) chart.slices = chart.facets.map((facet) => facet.join(": "));

const isError = (reading) => reading.score !== null && reading.score < 1;
