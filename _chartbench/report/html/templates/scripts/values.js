// A chart's true values with each model's reading under them, in tables that fit across a sheet of paper.

const TABLE_WIDTH = 112; // characters

function valuesTables(chart, readings) {
  const truth = readings[0].cells;
  if (!truth?.length) return [];
  const places = (key) => [...new Set(truth.map((cell) => cell[key]))].sort((a, b) => a - b);
  const [rows, columns] = [places("row"), places("column")];
  const texts = [...truth.map(truthText), ...readings.flatMap(({ cells }) => cells.map((cell) => numberText(cell.read)))];
  const width = texts.reduce((most, text) => Math.max(most, text.length), 5) + 3;
  const tableCount = Math.ceil(columns.length / Math.max(Math.floor(TABLE_WIDTH / width), 1));
  const tables = Map.groupBy(columns, (_, index) => Math.floor((index * tableCount) / columns.length));

  const [trueCells, ...readCells] = [readings[0], ...readings].map(
    ({ cells }) => new Map(cells.map((cell) => [`${cell.row},${cell.column}`, cell])),
  );
  const line = (name, cells) => html("tr", {}, html("th", { scope: "row", class: "text" }, name), cells);
  const series = (row, shown) => {
    const truthLine = line(chart.series?.[row] ?? `Row ${row + 1}`, shown.map((at) => trueCell(trueCells.get(`${row},${at}`))));
    const readLine = (reading, index) =>
      line(modelName(reading), shown.map((at) => readCell(readCells[index].get(`${row},${at}`), reading)));
    return html("tbody", {}, truthLine, models.length > 0 && readings.map(readLine));
  };
  const heading = (column) => html("th", { scope: "col" }, chart.categories?.[column] ?? `Column ${column + 1}`);
  const corner = () => html("th", { class: "text" }, models.length ? "Truth, then each reading" : "Truth");
  return [...tables.values()].map((shown) =>
    html(
      "div",
      { class: "scroll" },
      html(
        "table",
        { class: "values" },
        html("thead", {}, html("tr", {}, corner(), shown.map(heading))),
        rows.map((row) => series(row, shown)),
      ),
    ),
  );
}

function truthText(cell) {
  return numberText(cell.true) + (cell.margin ? ` ± ${numberText(Number(cell.margin.toPrecision(3)))}` : "");
}

function trueCell(cell) {
  return cell ? html("td", cellAttributes(cell), truthText(cell)) : html("td", { class: "muted" }, "not scored");
}

function readCell(cell, { score }) {
  if (!cell) return html("td");
  const tone = score === null ? "muted" : cell.right ? "right" : "wrong";
  return html("td", { class: tone, ...cellAttributes(cell) }, numberText(cell.read));
}
