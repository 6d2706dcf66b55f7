// Times and numbers as text.

const UNITS = ["ns", "µs", "ms", "s"];
let countsCycles = false;

/** Shows times as counts of cycles from now on. */
export function showTimesAsCycles() {
  countsCycles = true;
}

export function grouped(integer) {
  return String(integer).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count, noun) {
  return `${grouped(count)} ${noun}${String(count) === "1" ? "" : "s"}`;
}

/** The index in UNITS that suits this many nanoseconds. */
function unitFor(time) {
  return time >= 1e9 ? 3 : time >= 1e6 ? 2 : time >= 1e3 ? 1 : 0;
}

/** The whole part and the decimals of a time in that unit, by moving the point in its digits. */
function splitAtUnit(time, unit) {
  const digits = String(BigInt(time)).padStart(3 * unit + 1, "0");
  const point = digits.length - 3 * unit;
  return [grouped(digits.slice(0, point)), digits.slice(point)];
}

function withDecimals(whole, decimals, unit) {
  return `${whole}${decimals ? "." : ""}${decimals} ${UNITS[unit]}`;
}

/** Every nanosecond of a time that is not negative: "1.234567 ms". */
export function exactTime(time) {
  if (countsCycles) return counted(BigInt(time), "cycle");
  const unit = unitFor(Number(time));
  const [whole, decimals] = splitAtUnit(time, unit);
  return withDecimals(whole, decimals.replace(/0+$/, ""), unit);
}

/** About three digits, to take in at a glance: "1.23 ms", "12 min 5 s". */
export function briefTime(time) {
  if (countsCycles) return counted(Number(time.toFixed(time < 100 ? 1 : 0)), "cycle");
  const seconds = Math.round(time / 1e9);
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${grouped(Math.floor(minutes / 60))} h ${minutes % 60} min`;
  if (minutes >= 2) return `${minutes} min ${seconds % 60} s`;
  const rounded = Number(time.toPrecision(3));
  const unit = unitFor(rounded);
  if (unit === 0) return `${rounded} ns`;
  return `${(rounded / 1000 ** unit).toPrecision(3)} ${UNITS[unit]}`;
}

/** A tick of an axis that ends at `last`, with the decimals that ticks `step` apart need. */
export function tickText(time, step, last) {
  if (countsCycles) return grouped(time);
  const unit = unitFor(last);
  const [whole, decimals] = splitAtUnit(time, unit);
  const needed = 3 * unit - (String(BigInt(step)).length - 1);
  return withDecimals(whole, decimals.slice(0, Math.max(needed, 0)), unit);
}

export function briefNumber(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  const notation = size < 1e5 ? "standard" : "compact";
  return value.toLocaleString("en", { notation, maximumSignificantDigits: size < 1e5 ? 5 : 3 });
}
