// Which charts match the filters, and how many of the set's are left out.

const ANY_ERROR = "any_error";

const chosenSlices = (state) => [...new Set([state.slice, state.slice2, state.slice3].filter(Boolean))];
const readingsOf = (chart, model) => chart.readings.filter((reading) => !model || reading.model === model);
const fitsVerdict = (wanted, verdict, error) => !wanted || wanted === verdict || (wanted === ANY_ERROR && error);

// Errors, then requests without a reply, then right answers.
const rank = (reading) => (isError(reading) ? 0 : reading.score === null ? 1 : 2);
const errorsFirst = (readings) => readings.toSorted((a, b) => rank(a) - rank(b));

function matchingReadings(chart, { model, verdict }) {
  return errorsFirst(readingsOf(chart, model).filter((each) => fitsVerdict(verdict, each.verdict, isError(each))));
}

// Two models differ if they have another outcome, or get other values right. Their digits nearly always differ.
function differ(chart, first, second) {
  const [mine, theirs] = [first, second].map((model) => {
    const replies = readingsOf(chart, model).filter((reading) => reading.score !== null);
    const results = replies.map(({ verdict, cells = [] }) => [verdict, ...cells.map((cell) => cell.right)].join());
    return [...new Set(results)].sort().join(";");
  });
  return mine !== "" && theirs !== "" && mine !== theirs;
}

function matchingCharts(state) {
  const [slices, search] = [chosenSlices(state), state.search.trim().toLowerCase()];
  const rivals = state.model ? [state.model] : models;
  return charts
    .filter((chart) => slices.every((slice) => chart.slices.includes(slice)))
    .filter((chart) => [chart.id, chart.title].some((text) => text?.toLowerCase().includes(search)))
    .filter((chart) => !state.versus || rivals.some((model) => differ(chart, model, state.versus)))
    .map((chart) => ({ chart, readings: matchingReadings(chart, state) }))
    .filter(({ readings }) => readings.length)
    .sort((a, b) => rank(a.readings[0]) - rank(b.readings[0]));
}

function leftOutNote(state, matching) {
  const [slice = "", ...further] = chosenSlices(state);
  const inSlice = counts.filter(([, name]) => name === slice);
  if (state.search || state.versus || further.length || !inSlice.length) {
    return charts.length < total ? `Only the ${counted(charts.length, noun)} on this page are searched.` : "";
  }
  const rows = inSlice.filter(
    ([model, , verdict, error]) => (!state.model || model === state.model) && fitsVerdict(state.verdict, verdict, error),
  );
  const sum = (chosen) => chosen.reduce((count, row) => count + row.at(-1), 0);
  const here = matching.flatMap(({ readings }) => readings);
  const all = models.length ? counted(sum(rows), "matching reply", "matching replies") : counted(sum(rows), `matching ${noun}`);
  const lead = `The ${models.length ? "run" : "set"} has ${all}.`;
  if (sum(rows) === here.length) return here.length ? `${lead} None is left out.` : lead;
  const errors = sum(rows.filter(([, , , error]) => error)) - here.filter(isError).length;
  const wrong = models.length ? `, ${errors ? numberText(errors) : "none"} of them wrong` : "";
  return `${lead} This page leaves out ${numberText(sum(rows) - here.length)}${wrong}.`;
}
