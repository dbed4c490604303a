// Draws a model's reading over a chart. overlay.py has worked out the points, in the image's pixels.

const RADIUS = 6;
const CHIP = 18;
const SPOTLIGHT = 20; // the radius that stays clear around a mark in a crowd

let picturesDrawn = 0;
const ticked = {}; // the reader's choice for each checkbox, kept from chart to chart

function pictureFigure(picture, cells) {
  const { url, width, height } = picture;
  const marked = cells.filter((cell) => cell.mark);
  const id = `image-${picturesDrawn++}`;
  const drawing = svg(
    "svg",
    { class: "picture", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The image shown to the model" },
    svg("rect", { width, height, fill: "white" }), // behind a transparent image, as the model saw it
    svg("image", { href: url, width, height, id }),
    marked.some((cell) => cell.in_crowd) && veil(marked, picture, `${id}-spotlights`),
    marked.map((cell) => markGroup(cell, id)),
  );
  // browser.css acts on the checkboxes. A set is first shown as the model sees it, without marks.
  const isReading = models.length > 0;
  const marks = marked.length > 0 && [
    isReading && legend(marked),
    checkbox("show-marks", isReading ? "Show the reading" : "Mark the asked values", isReading),
  ];
  return html("figure", {}, drawing, html("figcaption", { class: "legend" }, marks, checkbox("enlarge", "Enlarge")));
}

function checkbox(name, text, byDefault) {
  const change = ({ target }) => (ticked[name] = target.checked);
  const checked = (ticked[name] ?? byDefault) && { checked: "" };
  return html("label", {}, html("input", { type: "checkbox", class: name, change, ...checked }), ` ${text}`);
}

// Fades the image, except around the asked marks. Among thousands of others they could not be found.
function veil(cells, { width, height }, maskId) {
  const spotlight = ({ mark: { anchor: [cx, cy] } }) => svg("circle", { cx, cy, r: SPOTLIGHT, fill: "black" });
  return svg(
    "g",
    { class: "veil" },
    svg("mask", { id: maskId }, svg("rect", { width, height, fill: "white" }), cells.map(spotlight)),
    svg("rect", { width, height, fill: "white", opacity: 0.65, mask: `url(#${maskId})` }),
  );
}

function markGroup(cell, imageId) {
  const { mark } = cell;
  const onColourBar = mark.kind === "colour";
  const [x, y] = onColourBar ? mark.anchor : (mark.read_at ?? mark.anchor);
  let shapes = cross(mark.anchor);
  if (mark.read_at) shapes = onColourBar ? colourChip(cell, imageId) : errorBar(cell);
  const label = (models.length ? `${numberText(cell.read)} for ` : "") + numberText(cell.true);
  return svg(
    "g",
    { class: `mark ${cell.right ? "right" : "wrong"}`, ...cellAttributes(cell) },
    shapes,
    svg("text", { class: "number", x, y: y < 32 ? y + 26 : y - 14 }, label),
  );
}

function errorBar({ mark, right }) {
  if (right) return [readPoint(mark.read_at, true, mark.beyond)];
  return [...rimmed(mark.link), truePoint(mark.true_at), readPoint(mark.read_at, false, mark.beyond)];
}

// A heat map's cell gets a chip of the colour that the model's value has on the colour bar.
function colourChip(cell, imageId) {
  const { anchor, true_at: [, trueY], read_at: [barX, barY] } = cell.mark;
  const box = { x: anchor[0] - CHIP / 2, y: anchor[1] - CHIP / 2, width: CHIP, height: CHIP };
  const inward = 2 * Math.sign(trueY - barY); // off the bar's outline, where a reading lies at its end
  const outline = `M${box.x} ${box.y}h${CHIP}v${CHIP}h${-CHIP}z`;
  return [
    ...rimmed(outline),
    svg("svg", { ...box, viewBox: `${barX} ${barY + inward} 0.1 0.1` }, svg("use", { href: `#${imageId}` })),
    svg("path", { d: outline }),
    svg("g", { class: "on-bar" }, errorBar(cell)),
  ];
}

// Right and wrong differ in shape as well as in colour.
function readPoint([x, y], right, beyond) {
  const look = { class: beyond ? "read beyond" : "read" };
  if (right) return svg("circle", { ...look, cx: x, cy: y, r: RADIUS });
  const r = RADIUS + 2;
  return svg("polygon", { ...look, points: `${x - r},${y} ${x},${y - r} ${x + r},${y} ${x},${y + r}` });
}

function truePoint([x, y]) {
  return svg("circle", { class: "true", cx: x, cy: y, r: RADIUS / 2 });
}

function cross([x, y]) {
  const r = RADIUS - 1;
  return rimmed(`M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`);
}

function rimmed(d) {
  return [svg("path", { class: "rim", d }), svg("path", { d })];
}

function legend(cells) {
  const centre = [9, 9];
  const entry = (tone, shapes, meaning) =>
    html("span", {}, svg("svg", { class: `mark ${tone}`, viewBox: "0 0 18 18" }, shapes), meaning);
  const entries =
    cells[0].mark.kind === "colour"
      ? [html("span", {}, "Each chip has the colour of the value read; a red frame marks a wrong one.")]
      : [
          entry("right", readPoint(centre, true), "read right"),
          entry("wrong", readPoint(centre, false), "read wrong"),
          entry("wrong", truePoint(centre), "truth"),
          cells.some(({ mark }) => mark.beyond) && entry("wrong", readPoint(centre, false, true), "off the axis"),
        ];
  return [entries, cells.some(({ mark }) => !mark.read_at) && entry("wrong", cross(centre), "not read")];
}

// Pointing at a value, in the image or in the table, highlights it in both.
function cellAttributes({ row, column }) {
  const light = (on) => () => {
    for (const element of document.querySelectorAll(`[data-cell="${row},${column}"]`)) {
      element.classList.toggle("lit", on);
    }
  };
  return { "data-cell": `${row},${column}`, pointerenter: light(true), pointerleave: light(false) };
}
