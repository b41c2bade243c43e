// The entries of the form to the entries of computed fields.

// NaN is a missing value. The steps check each operation's domain themselves.
const OPERATIONS = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  // Only a parsed power of ten is certain to be exact.
  power: (a, b) => (a === 10 && Number.isInteger(b) ? Number(`1e${b}`) : Number.isNaN(a) ? NaN : a ** b),
  floor: Math.floor,
  abs: Math.abs,
  ln: Math.log,
  exp: Math.exp,
  if_less: (a, b, x, y) => (a < b ? x : a >= b ? y : NaN),
  if_equal: (a, b, x, y) => (a === b ? x : Number.isNaN(a - b) ? NaN : y),
  if_missing: (a, x, y) => (Number.isNaN(a) ? x : y),
};

// A step is [operation, indices of earlier steps, constant or input index].
function computeEntry(field, inputEntries) {
  const values = [];
  for (const [operation, operands, argument] of field.steps) {
    if (operation === "constant") values.push(argument ?? NaN);
    else if (operation === "load") values.push(inputEntries[argument].value ?? NaN);
    else values.push(OPERATIONS[operation](...operands.map((index) => values[index])));
  }
  const value = values.at(-1);
  if (!Number.isFinite(value)) return MISSING_ENTRY;
  if (field.type === "category") return parseCategoryEntry(field, value);
  if (field.type === "number") return createOrderedEntry(field, value, String(value));
  const text = new Date(value * 1000).toISOString().slice(0, 19).replace("T", " ");
  return createOrderedEntry(field, value, text.replace(" 00:00:00", ""));
}

// Returns the indices of the form fields from which the field at `index` is computed.
function getSourceIndices(index) {
  const loads = (MODEL.fields[index]?.steps ?? []).filter(([operation]) => operation === "load");
  return loads.map(([, , inputIndex]) => inputIndex);
}
