// The browser's state lives in the address, after the section: #browser?chart=cb_0000007&model=a

const FILTERS = { versus: "", slice: "", slice2: "", slice3: "", verdict: "", search: "" };
const DEFAULTS = { chart: "", model: models[0] ?? "", repeat: "", ...FILTERS };

function parseAddress(hash) {
  const [, section, query] = hash.match(/^#?([^?]*)(.*)$/s);
  const given = new URLSearchParams(query);
  const entries = Object.entries(DEFAULTS).map(([name, value]) => [name, given.get(name) ?? value]);
  return { section, hasState: query !== "", state: Object.fromEntries(entries) };
}

// The model is written even if it is the first, since another may rank first when the page is rebuilt.
function addressOf(section, state) {
  const given = Object.entries(state).filter(([name, value]) => value || (name === "model" && models.length));
  return `#${section}?${new URLSearchParams(given)}`;
}
