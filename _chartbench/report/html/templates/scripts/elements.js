// Every element is built here, and strings become text nodes: no reply is ever read as markup.

const byId = (id) => document.getElementById(id);
const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// A button of a group. When the group is drawn anew, the focus goes to its current one.
function choice(group, isCurrent, click, ...children) {
  return html("button", { type: "button", click, "data-focus": group, ...(isCurrent && { "aria-current": "true" }) }, children);
}

function counted(count, singular, plural = `${singular}s`) {
  return `${numberText(count)} ${count === 1 ? singular : plural}`;
}

function spoken(key) {
  return key.replaceAll("_", " ");
}

function numberText(value) {
  if (value === null) return "–";
  if (Math.abs(value) >= 1e15) return value.toExponential(2);
  return value.toLocaleString("en-US", { maximumSignificantDigits: 8 });
}
