// Entries to a prediction and its explanation. Nothing here accesses the document.

// Returns the child's node index, or undefined if `split` has no branch for the category.
function selectChild(split, value) {
  if (value === null) return split.missingChild;
  if (split.children) return split.children[value];
  return split.firstChild + (split.threshold !== null && value > split.threshold ? 1 : 0);
}

// Returns the node indices from the root to the terminal node.
function findPath(entries) {
  const path = [0];
  for (let split; (split = MODEL.nodes[path.at(-1)].split); ) {
    const child = selectChild(split, entries[split.fieldIndex].value);
    if (!child) break;
    path.push(child);
  }
  return path;
}

function describeInvalidEntry(field, entry) {
  return entry.text ? `“${entry.text}” is not a ${field.type}` : "The date is not complete";
}

// Returns the message for a field whose entry needs checking, or "".
function describeProblem(field, entry, hasNoBranch) {
  switch (entry.status) {
    case "invalid":
      return `${describeInvalidEntry(field, entry)}, so it counts as not known.`;
    case "ambiguous": {
      const [current, alternative] = [entry.text, entry.alternativeText].map((text) =>
        text.replace(".", field.decimalMark),
      );
      return `Read as ${entry.text}. Type ${current} to confirm that, or ${alternative} to correct it.`;
    }
    case "outOfRange":
      return `Read as ${entry.text}, which is outside what the tree learned from (${field.rangeText}).`;
    case "unseen":
      return "The tree has never seen this value.";
    default:
      return hasNoBranch ? "No similar row had this value." : "";
  }
}

// A reason names the entered value first. A branch taken without a value is an assumption.
function describeCondition(condition, entries) {
  const [field, entry] = [MODEL.fields[condition.fieldIndex], entries[condition.fieldIndex]];
  if (entry.value === null) {
    const cause = entry.status === "invalid" ? "could not be read" : "is not known";
    const subject = entry.text ? `${field.name} (“${entry.text}”)` : field.name;
    const effect = condition.isMissingOnly
      ? "follows the rows where it was blank"
      : `assumes that it is ${condition.text}`;
    return { text: `${subject} ${cause}, so the tree ${effect}`, isAssumption: true };
  }
  const verb = entry.status === "ambiguous" ? "was read as" : "is";
  const statement = `${field.name} ${verb} ${entry.text}`;
  if (condition.text === entry.text) return { text: statement };
  const relation = field.type === "category" ? "in the group" : "which is";
  return { text: `${statement}, ${relation} ${condition.text}` };
}

function predictCase(entries) {
  const path = findPath(entries);
  const { result, conditions, split } = MODEL.nodes[path.at(-1)];
  const splitIndices = path.map((index) => MODEL.nodes[index].split?.fieldIndex);
  const testedIndices = new Set([...splitIndices, ...splitIndices.flatMap(getSourceIndices)]);
  const problems = MODEL.fields.map((field, index) =>
    describeProblem(field, entries[index], split?.fieldIndex === index),
  );
  const reasons = conditions.map((condition) => describeCondition(condition, entries));
  if (split) {
    const statement = `${MODEL.fields[split.fieldIndex].name} is ${entries[split.fieldIndex].text}`;
    const text = `${statement}, which has no branch here, so the tree assumes the answer of the rows so far`;
    reasons.push({ text, isAssumption: true });
  }
  const filterNames = (predicate) =>
    MODEL.fields.filter((_, index) => predicate(index)).map((field) => field.name);
  return {
    path,
    result,
    reasons,
    problems,
    missingNames: filterNames((index) => testedIndices.has(index) && entries[index].status === "missing"),
    // An invalid entry counts even off the path, because it is probably a typing error.
    problemNames: filterNames(
      (index) => problems[index] && (testedIndices.has(index) || entries[index].status === "invalid"),
    ),
  };
}
