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

/** Shows #tooltip beside the pointer, within the window. */
export function placeTooltip({ clientX, clientY }) {
  const tooltip = byId("tooltip");
  tooltip.hidden = false;
  const beside = (at, size, room) => Math.max(at + 16 + size < room ? at + 16 : at - 12 - size, 0);
  const x = beside(clientX, tooltip.offsetWidth, window.innerWidth);
  const y = beside(clientY, tooltip.offsetHeight, window.innerHeight);
  tooltip.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`;
}
