// One reply in full: what the model was shown, what it said and how that was scored.

function readingView(chart, reading) {
  const cells = reading.cells ?? [];
  const question = reading.question.map((part) => questionPart(chart, part, cells));
  return [
    html("div", { class: "heading" }, html("h3", {}, chart.title || chart.id), verdictLabel(reading, cells)),
    html("p", { class: "tags" }, [chart.id, ...chart.slices].map((tag) => html("span", {}, tag))),
    html(
      "div",
      { class: "beside" },
      html("div", { class: "column" }, question.length ? question : absent("There is no image to show.")),
      html("div", { class: "column" }, replyBlocks(reading)),
    ),
    cells.length > 0 && html("div", { class: "scroll" }, valuesTable(chart, cells, reading.score !== null)),
  ].filter(Boolean);
}

// A part is a text, or the index of an image among the chart's pictures.
function questionPart(chart, part, cells) {
  if (typeof part === "string") return html("pre", {}, part.trim());
  const picture = chart.pictures[part];
  return picture ? pictureFigure(picture, cells) : absent("The image is gone, or has changed since the run.");
}

function absent(reason) {
  return html("p", { class: "absent" }, reason);
}

function verdictLabel({ verdict, score }, cells = []) {
  const tone = verdict === "right" ? "right" : "wrong";
  const right = cells.filter((cell) => cell.right).length;
  const partly = right < cells.length && cells.some((cell) => cell.read !== null);
  const count = partly && `: ${right} of ${cells.length} values right`;
  return html("span", { class: score === null || verdict === "undecided" ? "verdict" : `verdict ${tone}` }, spoken(verdict), count);
}

function replyBlocks(reading) {
  const block = (title, text, id) =>
    typeof text === "string" && html("div", {}, html("h4", {}, title), html("pre", { id }, text || "(empty)"));
  const speaker = `${reading.model}${reading.mock ? " (mock)" : ""}, repeat ${reading.repeat}`;
  return [
    block(`Raw reply of ${speaker}`, reading.reply, "reply"),
    block(`Failed request to ${speaker}`, reading.failure, "failure"),
    reading.verdict === "missing" && absent(`No request has been made to ${speaker}.`),
    block("Answer read from it", reading.answer, "answer"),
    block("True answer", reading.expected, "expected"),
  ];
}

function valuesTable(chart, cells, answered) {
  const places = (key) => [...new Set(cells.map((cell) => cell[key]))].sort((a, b) => a - b);
  const columns = places("column");
  const byPlace = new Map(cells.map((cell) => [`${cell.row},${cell.column}`, cell]));
  const heading = (column) => html("th", { scope: "col" }, chart.categories?.[column] ?? `Column ${column + 1}`);
  const line = (row) =>
    html(
      "tr",
      {},
      html("th", { scope: "row", class: "text" }, chart.series?.[row] ?? `Row ${row + 1}`),
      columns.map((column) => valueCell(byPlace.get(`${row},${column}`), answered)),
    );
  return html(
    "table",
    { class: "values" },
    html("thead", {}, html("tr", {}, html("th", { class: "text" }, "Read, over the truth"), columns.map(heading))),
    html("tbody", {}, places("row").map(line)),
  );
}

function valueCell(cell, answered) {
  if (!cell) return html("td", { class: "muted" }, "not scored");
  const tone = cell.right ? "right" : "wrong";
  return html(
    "td",
    { class: answered ? tone : "muted", ...cellAttributes(cell) },
    html("b", {}, numberText(cell.read)),
    numberText(cell.true),
    cell.margin && ` ± ${numberText(Number(cell.margin.toPrecision(3)))}`,
  );
}
