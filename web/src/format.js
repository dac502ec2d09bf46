// Formatting of numbers and names.
// An outcome arrives as a number, or as a string if it is a fraction or has too many digits for a float.

/** As on the command line, a possible event is never shown as 0%, nor an uncertain one as 100%. */
export function formatPercent(probability, isCertain = false, decimalPlaces = 2) {
  const resolution = 10 ** -decimalPlaces;
  const percent = 100 * probability;
  if (probability > 0 && percent < resolution / 2) return `<${resolution.toFixed(decimalPlaces)}%`;
  if (percent >= 100 - resolution / 2 && !isCertain) return `>${(100 - resolution).toFixed(decimalPlaces)}%`;
  return `${percent.toFixed(decimalPlaces)}%`;
}

export const formatDistance = (distance) => (distance ? formatPercent(distance, distance === 1) : "exact");

/** Return "1 in 216" for a small probability. Below 1e-12 the rounding error of a distribution could show. */
export function formatOneIn(probability) {
  return probability > 1e-12 && probability < 0.1 ? `1 in ${formatCount(Math.round(1 / probability))}` : "";
}

export const formatCount = (count) => count.toLocaleString("en");

export function formatDecimal(value) {
  if (value === null) return "";
  const number = convertToFloat(value);
  if (!Number.isFinite(number)) return String(value);
  const magnitude = Math.abs(number);
  if (magnitude >= 1e15) return number.toPrecision(6);
  return magnitude <= 1e-13 ? "0.00" : magnitude < 0.1 ? number.toPrecision(2) : number.toFixed(2);
}

export function convertToFloat(value) {
  if (typeof value === "number") return value;
  const [numerator, denominator = "1"] = value.split("/");
  // Both parts of a long fraction can overflow a float, so each is split into a mantissa and an exponent.
  const getMantissa = (digits) => digits.slice(0, 300);
  const getExponent = (digits) => Math.max(0, digits.length - 300);
  const exponent = getExponent(numerator) - getExponent(denominator);
  return (getMantissa(numerator) / getMantissa(denominator)) * 10 ** exponent;
}

/** An exact comparator for sorting outcomes. */
export function compareOutcomes(left, right) {
  if (typeof left === "number" && typeof right === "number") return left - right;
  const parseFraction = (outcome) => String(outcome).split("/").map(BigInt);
  const [leftNumerator, leftDenominator = 1n] = parseFraction(left);
  const [rightNumerator, rightDenominator = 1n] = parseFraction(right);
  return Number(leftNumerator * rightDenominator - rightNumerator * leftDenominator);
}

/** Shorten `text` to `maxLength` code points, and replace the characters that SVG forbids. */
export function truncateText(text, maxLength = 40) {
  const prefix = String(text).slice(0, 2 * maxLength + 2);
  const characters = [...prefix.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ")];
  return characters.length > maxLength
    ? `${characters.slice(0, maxLength - 1).join("")}…`
    : characters.join("");
}

/** Return the integers from `start` up to but excluding `end`. */
export const createRange = (start, end) => Array.from({ length: end - start }, (_, index) => start + index);

/** Return `items` with `item` removed if it is present, and added otherwise. */
export const toggleItem = (items, item) =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
