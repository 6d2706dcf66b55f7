// Small helpers for the document. A trace's text reaches it only as textContent.

export function byId(id) {
  return document.getElementById(id);
}

export function element(tag, text = "", className = "") {
  const made = document.createElement(tag);
  made.textContent = text;
  made.className = className;
  return made;
}

/** The children of a <dl>, from [term, value] pairs. A pair with an empty value is left out. */
export function definitions(pairs) {
  return pairs
    .filter(([, value]) => value)
    .flatMap(([term, value]) => [element("dt", term), element("dd", value)]);
}
