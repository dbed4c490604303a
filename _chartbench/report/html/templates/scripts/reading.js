// One chart in full: what was shown, what each model said and how that was scored.

function chartView(chart, state, go) {
  const tags = html("p", { class: "tags" }, [chart.id, ...chart.slices].map((tag) => html("span", {}, tag)));
  const body = models.length ? repliesView(chart, state, go) : truthView(chart, chart.readings[0]);
  return [html("h3", {}, chart.title || chart.id), tags, ...body].filter(Boolean);
}

function truthView(chart, truth) {
  const isPrompt = (part) => truth.cells && typeof part === "string";
  const prompt = truth.question.filter(isPrompt).join("\n\n");
  const shown = { ...truth, question: truth.question.filter((part) => !isPrompt(part)) };
  const texts = [truth.cells && textBlock("Prompt", prompt, "prompt"), textBlock("True answer", truth.expected, "expected")];
  return [beside(questionView(chart, shown), texts), ...valuesTables(chart, [truth])];
}

function repliesView(chart, state, go) {
  const inRepeat = (model, repeat) => readingsOf(chart, model).find((each) => `${each.repeat}` === `${repeat}`);
  const current =
    inRepeat(state.model, state.repeat) ??
    matchingReadings(chart, state)[0] ??
    errorsFirst(readingsOf(chart, state.model))[0];
  if (!current) return [absent(`This page has no model “${state.model}”.`)];
  const readingOf = (model) => inRepeat(model, current.repeat) ?? readingsOf(chart, model)[0];
  const rival = state.versus && state.versus !== current.model && readingOf(state.versus);

  const hasRepeats = chart.readings.length > models.length;
  const button = (reading) => {
    const choose = () => go({ model: reading.model, repeat: hasRepeats ? `${reading.repeat}` : "" });
    const repeat = hasRepeats && html("span", { class: "muted" }, `repeat ${reading.repeat}`);
    return choice("reading", reading === current, choose, modelName(reading), repeat, verdictLabel(reading, true));
  };
  const withName = (reading, ids) => [html("h4", {}, modelName(reading)), questionView(chart, reading), replyView(reading, ids)];
  const buttons = html("div", { class: "readings" }, chart.readings.map(button));
  return [
    rival && buttons,
    rival
      ? beside(withName(current, ""), withName(rival, "versus-"), "even")
      : beside(questionView(chart, current), [buttons, replyView(current, "")]),
    ...valuesTables(chart, rival ? [current, rival] : models.map(readingOf).filter(Boolean)),
  ];
}

function beside(left, right, look = "") {
  return html("div", { class: `beside ${look}` }, [left, right].map((parts) => html("div", { class: "column" }, parts)));
}

// A part of a question is a text, or the index of an image among the chart's pictures.
function questionView(chart, { question, cells = [] }) {
  if (!question.length) return absent("There is no image to show.");
  return question.map((part) => {
    if (typeof part === "string") return html("pre", {}, part.trim());
    const why = models.length ? "The image is gone, or has changed since the run." : "The image is missing or damaged.";
    return chart.pictures[part] ? pictureFigure(chart.pictures[part], cells) : absent(why);
  });
}

function replyView(reading, idPrefix) {
  const speaker = `${reading.model}${reading.mock ? " (mock)" : ""}, repeat ${reading.repeat}`;
  return [
    textBlock(`Answer in the prediction file of ${speaker}`, reading.given, `${idPrefix}given`),
    textBlock(`Raw reply of ${speaker}`, reading.reply, `${idPrefix}reply`),
    textBlock(`Failed request to ${speaker}`, reading.failure, `${idPrefix}failure`),
    reading.verdict === "missing" && absent(`No request has been made to ${speaker}.`),
    textBlock("Answer read from it", reading.answer, `${idPrefix}answer`),
    textBlock("True answer", reading.expected, `${idPrefix}expected`),
  ];
}

function textBlock(title, text, id) {
  return typeof text === "string" && html("div", {}, html("h4", {}, title), html("pre", { id }, text || "(empty)"));
}

function absent(reason) {
  return html("p", { class: "absent" }, reason);
}

function modelName({ model, mock }) {
  const index = models.indexOf(model);
  const style = `--model: var(--series-${index % 10})${index >= 10 ? "; --swatch: transparent" : ""}`;
  return html("span", { class: "model", style }, html("span", {}, model, mock && [" ", html("span", { class: "caveat" }, "mock")]));
}

function verdictLabel({ verdict, score, answer, cells = [] }, withDetail = false) {
  const tone = score === null || verdict === "undecided" ? "" : verdict === "right" ? "right" : "wrong";
  const right = cells.filter((cell) => cell.right).length;
  const isPartly = right < cells.length && cells.some((cell) => cell.read !== null);
  const detail = isPartly ? `${right} of ${cells.length} values right` : answer?.slice(0, 24);
  return html("span", { class: `verdict ${tone}` }, spoken(verdict), withDetail && detail && `: ${detail}`);
}
