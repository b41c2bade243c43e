// Form input to values. Nothing here depends on the tree.

// The patterns match a text's shape, in which every digit is replaced by 9.
const PATTERNS = MODEL.patterns;
const getShape = (text) => text.replace(/[0-9]/g, "9");
const searchShape = (pattern, text) => new RegExp(pattern).exec(getShape(text));

function matchShape(pattern, text) {
  return new RegExp(`^(?:${pattern})$`, "d").exec(getShape(text));
}

const getOtherMark = (mark) => (mark === "." ? "," : ".");

// Returns null if `input` is not a number. `decimalMark` only resolves texts such as 1,200.
function parsePlainNumber(input, decimalMark) {
  const text = input.trim();
  const match = matchShape(PATTERNS.number, text);
  if (!match || !match.groups.body.includes("9")) return null;
  const signs = ["open", "sign", "inner", "close"].map((name) => match.groups[name] ?? "").join("");
  const [start, end] = match.indices.groups.body;
  const body = text.slice(start, end);
  if (/^0[0-9]*[.,][0-9]+$/.test(body)) decimalMark = body.includes(".") ? "." : ",";
  const parts = [decimalMark, getOtherMark(decimalMark)]
    .map((mark) => matchShape(PATTERNS.mantissas[mark], body))
    .find(Boolean);
  if (!parts || !["", "+", "-", "−", "–", "()"].includes(signs)) return null;
  const digits = body.replace(/[^0-9]/g, "");
  const integerLength = parts.groups.whole.replace(/[^9]/g, "").length;
  const exponent = /^(?:[eE][-+]?[0-9]+)?/.exec(text.slice(end))[0];
  const number = Number(`${digits.slice(0, integerLength)}.${digits.slice(integerLength)}${exponent}`);
  if (!Number.isFinite(number)) return null;
  return signs === "" || signs === "+" ? number : -number;
}

// Also accepts a bound (<5 is half the limit), zero cents (90,-) and a magnitude ($1.2M).
function parseExtendedNumber(input, decimalMark) {
  const bound = searchShape(PATTERNS.bound, input)?.[0] ?? "";
  let text = input.slice(bound.length);
  // Each match starts with the context that it keeps.
  const replaceMatch = (match, keptLength, replacement) =>
    text.slice(0, match.index + keptLength) + replacement + text.slice(match.index + match[0].length);
  const zeroCents = searchShape(PATTERNS.zeroCents, text);
  if (zeroCents) text = replaceMatch(zeroCents, 2, "");
  const magnitude = searchShape(PATTERNS.magnitude, text);
  if (magnitude && (PATTERNS.bareMagnitudes.includes(magnitude[1]) || searchShape(PATTERNS.currency, text))) {
    text = replaceMatch(magnitude, 1, `e${PATTERNS.magnitudeExponents[magnitude[1]]}`);
  }
  const number = parsePlainNumber(text, decimalMark);
  return bound.trim() === "<" && number > 0 ? number / 2 : number;
}

// Returns seconds, or null if `text` is not a duration.
function parseDuration(text, durationFormat) {
  const patterns = PATTERNS.durations[durationFormat] ?? [];
  const match = patterns.map((pattern) => matchShape(pattern, text.toLowerCase())).find(Boolean);
  if (!match?.[0]) return null;
  const getField = (name) => (match.groups[name] ? text.slice(...match.indices.groups[name]) : "0");
  const seconds = 3600 * getField("hours") + 60 * getField("minutes") + Number(getField("seconds"));
  return Number(`${seconds}.${getField("fraction")}`);
}

function parseNumber(field, input, decimalMark = field.decimalMark) {
  const text = input.trim();
  if (field.grammarVersion === 1) return parsePlainNumber(text, decimalMark);
  return parseExtendedNumber(text, decimalMark) ?? parseDuration(text, field.durationFormat);
}

function formatDuration(seconds) {
  const clock = new Date(1000 * (seconds % 3600)).toISOString().slice(14, 23).replace(/\.?0{1,3}$/, "");
  return `${Math.floor(seconds / 3600)}:${clock}`;
}

// An entry is {status, value, text}. `value` is a number, a date in seconds since 1970, a category
// index (-1 if unseen) or null if missing. `text` displays the value, or the input if it is invalid.
// `status` is "valid", "missing", "invalid", "unseen", "ambiguous" (with `alternativeText`) or
// "outOfRange".
const MISSING_ENTRY = { status: "missing", value: null, text: "" };

function createOrderedEntry(field, value, text) {
  const isOutOfRange = value < (field.minimum ?? value) || value > (field.maximum ?? value);
  return { status: isOutOfRange ? "outOfRange" : "valid", value, text };
}

const roundScaled = (number) => Number(number.toFixed(12));

// Returns the other plausible value, or null, of a text whose mark was parsed as a thousands
// separator (7,925), whose minus sign is trailing or implied (90- and (90)), or that may be a
// percentage written as a fraction (0.45).
function findAlternativeNumber(field, text, number) {
  const alternative = parseNumber(field, text, getOtherMark(field.decimalMark));
  if (Math.abs(alternative) < Math.abs(number)) return alternative;
  if (number < 0 && /[-)]$/.test(text)) return -number;
  const isFraction = !Number.isInteger(number) && Math.abs(number) <= field.fractionLimit;
  return isFraction && !text.includes("%") ? roundScaled(number * 100) : null;
}

function parseNumberEntry(field, text) {
  if (PATTERNS.missingMarkers.includes(text.toLowerCase())) return MISSING_ENTRY;
  const number = parseNumber(field, text);
  if (number === null) return { status: "invalid", value: null, text };
  if (field.missingCodes.includes(number)) return { ...MISSING_ENTRY, text };
  const divisor = text.includes("%") ? field.percentDivisor : 1;
  const scale = (x) => (divisor === 1 ? x : roundScaled(x / divisor));
  const valueText = field.durationFormat && number >= 0 ? formatDuration(number) : scale(number) + field.unit;
  const entry = createOrderedEntry(field, scale(number), valueText);
  const alternative = findAlternativeNumber(field, text, number);
  if (alternative === null) return { ...entry, isReformatted: text !== entry.text };
  return { ...entry, status: "ambiguous", alternativeText: scale(alternative) + field.unit };
}

function parseDateEntry(field, text) {
  const seconds = Date.parse(text + (field.hasTime ? "Z" : "T00:00Z")) / 1000;
  if (Number.isNaN(seconds)) return { status: "invalid", value: null, text };
  return createOrderedEntry(field, seconds, text.replace("T", " "));
}

function parseCategoryEntry(field, text) {
  const value = Number(text);
  if (value < 0) return { status: "unseen", value, text: "something else" };
  return { status: "valid", value, text: field.categories[value] };
}

const ENTRY_PARSERS = { number: parseNumberEntry, date: parseDateEntry, category: parseCategoryEntry };

function parseEntry(field, control) {
  // A date control has an empty value while its date is incomplete or impossible.
  if (control.validity.badInput) return { status: "invalid", value: null, text: "" };
  const text = control.value.trim();
  return text ? ENTRY_PARSERS[field.type](field, text) : MISSING_ENTRY;
}
