// Rendering and event handling.

const MAX_CLASS_BARS = 6;
const ZOOM_FACTOR = 1.25;
const MAX_ZOOM = 2;
const MIN_INITIAL_ZOOM = 0.85; // keeps the 13 px captions at 11 px or more
const PRINT_WIDTH_PX = 640;

const getElement = (id) => document.getElementById(id);
const [form, viewport, diagram] = ["case", "viewport", "tree"].map(getElement);
let zoomLevel = 1;

function createElement(tagName, textContent = "", className = "") {
  return Object.assign(document.createElement(tagName), { textContent, className });
}

function renderField(index, entry, problem) {
  const [control, message] = [getElement(`field${index}`), getElement(`message${index}`)];
  control.setAttribute("aria-invalid", Boolean(problem));
  message.textContent = problem || (entry.isReformatted ? `Read as ${entry.text}.` : "");
}

function renderClassBars(classPercentages) {
  const largestClasses = [...classPercentages].sort((a, b) => b[2] - a[2]).slice(0, MAX_CLASS_BARS);
  const cells = largestClasses.flatMap(([classIndex, count, percentage]) => {
    const [bar, fill] = [createElement("span", "", "bar"), createElement("i")];
    fill.style.width = `${percentage}%`;
    fill.style.background = MODEL.classColors[classIndex];
    bar.append(fill);
    const name = createElement("span", MODEL.classes[classIndex]);
    return [name, bar, createElement("span", count.toLocaleString("en"))];
  });
  getElement("class-counts").replaceChildren(...cells);
}

function renderResult({ result, reasons, missingNames, problemNames }) {
  const listNames = (label, names) => (names.length ? ` ${label}: ${names.join(", ")}.` : "");
  const caveats = listNames("Check", problemNames) + listNames("Not known", missingNames);
  getElement("answer").textContent = result.prediction;
  getElement("provisional").textContent = caveats && `Provisional.${caveats}`;
  getElement("support").textContent = result.support;
  getElement("note").textContent = result.note;
  getElement("rule").textContent = `Rule ${result.ruleNumber}`;
  getElement("rule").href = `#rule${result.ruleNumber}`;
  getElement("rule").hidden = result.ruleNumber === null;
  getElement("reasons").replaceChildren(
    ...reasons.map(({ text, isAssumption }) => createElement("li", text, isAssumption ? "assumption" : "")),
  );
  renderClassBars(result.classPercentages);
}

function renderPath(path, ruleNumber) {
  for (const element of document.querySelectorAll(".active, .traversed")) {
    element.classList.remove("active", "traversed");
  }
  const items = path.map((nodeIndex) => {
    const cell = getElement(`node${nodeIndex}`);
    cell.classList.add("active");
    // The edge to a node runs through the cells of its earlier siblings.
    for (let index = nodeIndex; !getElement(`node${index}`).matches(".first"); ) {
      getElement(`node${--index}`).classList.add("traversed");
    }
    const item = createElement("li");
    item.append(cell.firstElementChild.cloneNode(true));
    return item;
  });
  getElement(`rule${ruleNumber}`)?.classList.add("active");
  getElement("path").replaceChildren(...items);
  // Deferred, because measuring forces a layout of the whole diagram.
  requestAnimationFrame(scrollToTerminalNode);
}

function scrollToTerminalNode() {
  const card = [...diagram.querySelectorAll(".active .card")].at(-1);
  if (!card) return;
  const [outer, inner] = [viewport.getBoundingClientRect(), card.getBoundingClientRect()];
  viewport.scrollBy(inner.right - outer.right + 30, inner.bottom - outer.bottom + outer.height / 4);
}

function updatePage() {
  const inputFields = MODEL.fields.filter((field) => !field.steps);
  const entries = inputFields.map((field, index) => parseEntry(field, getElement(`field${index}`)));
  const computedEntries = MODEL.fields.slice(entries.length).map((field) => computeEntry(field, entries));
  const isEmpty = entries.length > 0 && entries.every((entry) => entry.status === "missing");
  const prediction = predictCase([...entries, ...computedEntries]);
  document.body.classList.toggle("no-case", isEmpty);
  entries.forEach((entry, index) => renderField(index, entry, prediction.problems[index]));
  renderResult(prediction);
  renderPath(isEmpty ? [] : prediction.path, isEmpty ? null : prediction.result.ruleNumber);
}

const getFitWidthZoom = () => (viewport.offsetWidth - 20) / diagram.offsetWidth;

function getFitZoom() {
  const maxHeight = parseFloat(getComputedStyle(viewport).maxHeight) - 20;
  return Math.min(getFitWidthZoom(), maxHeight / diagram.offsetHeight, 1);
}

// Keeps the point at the center of the viewport stationary.
function setZoom(requestedZoom) {
  const previousZoom = zoomLevel;
  const centerX = viewport.scrollLeft + viewport.clientWidth / 2;
  const centerY = viewport.scrollTop + viewport.clientHeight / 2;
  zoomLevel = Math.min(Math.max(requestedZoom, getFitZoom()), MAX_ZOOM);
  diagram.style.scale = zoomLevel;
  diagram.parentElement.style.width = `${diagram.offsetWidth * zoomLevel}px`;
  diagram.parentElement.style.height = `${diagram.offsetHeight * zoomLevel}px`;
  viewport.scrollTo(
    (centerX * zoomLevel) / previousZoom - viewport.clientWidth / 2,
    (centerY * zoomLevel) / previousZoom - viewport.clientHeight / 2,
  );
  getElement("zoom-level").textContent = `${Math.max(Math.round(zoomLevel * 100), 1)}%`;
}

for (const type of ["input", "change", "focusout"]) form.addEventListener(type, updatePage);
form.addEventListener("reset", () => setTimeout(updatePage));
form.addEventListener("submit", (event) => event.preventDefault());
getElement("zoom-in").addEventListener("click", () => setZoom(zoomLevel * ZOOM_FACTOR));
getElement("zoom-out").addEventListener("click", () => setZoom(zoomLevel / ZOOM_FACTOR));
getElement("zoom-fit").addEventListener("click", () => setZoom(getFitZoom()));
getElement("zoom-reset").addEventListener("click", () => {
  setZoom(1);
  scrollToTerminalNode();
});
diagram.style.setProperty("--print-zoom", Math.min(PRINT_WIDTH_PX / diagram.offsetWidth, 1));
setZoom(Math.min(Math.max(getFitWidthZoom(), MIN_INITIAL_ZOOM), 1));
viewport.scrollTo(0, 0);
updatePage();
