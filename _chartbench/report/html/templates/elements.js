// Every element is built here, and strings become text nodes: no reply is ever read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function spoken(key) {
  return key.replaceAll("_", " ");
}

function numberText(value) {
  if (value === null) return "–";
  if (Math.abs(value) >= 1e15) return value.toExponential(2);
  return value.toLocaleString("en-US", { maximumSignificantDigits: 8 });
}
