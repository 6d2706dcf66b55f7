// What the pointer is on in a picture.
import { byId, definitions, element, placeTooltip } from "../shared/dom.mjs";

const LONGEST_HEADING = 600;

/** `describe(event)` gives { name, facts }, or nothing where there is nothing to tell. */
export function explainOnHover(target, describe) {
  const tooltip = byId("tooltip");
  const show = (event) => {
    const { name, facts } = describe(event) || {};
    tooltip.hidden = !facts;
    if (!facts) return;
    const list = element("dl");
    list.append(...definitions(facts));
    const heading = name.length > LONGEST_HEADING ? `${name.slice(0, LONGEST_HEADING)}…` : name;
    tooltip.replaceChildren(element("h2", heading), list);
    placeTooltip(event);
  };
  target.addEventListener("pointermove", show);
  target.addEventListener("pointerdown", show);
  target.addEventListener("pointerleave", () => (tooltip.hidden = true));
}

/** How far across an element the pointer is, from 0 up to but not including 1. */
export function shareAcross(target, { clientX }) {
  const box = target.getBoundingClientRect();
  return Math.min(Math.max((clientX - box.left) / box.width, 0), 0.999999);
}
