// The sentence browser. Text only ever enters the page as text nodes.
const data = JSON.parse(document.getElementById("sentence-data").textContent);
const [setMenu, variantMenu, systemBoxes, lineList, moreButton] =
  ["set", "variant", "systems", "lines", "more"].map((id) => document.getElementById(id));
const STEP = 10;
// Words end at white space and ASCII punctuation, as they do for case accuracy.
const BETWEEN_WORDS = /([\s!-\/:-@\[-`{-~]+)/;
let limit = STEP;

function element(tag, children, className = "") {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function fillMenu(menu, names) {
  const chosen = menu.selectedOptions[0]?.text;
  menu.replaceChildren(...names.map((name) => new Option(name)));
  menu.selectedIndex = Math.max(0, names.indexOf(chosen));
}

function highlighted(text, miscased) {
  return text.split(BETWEEN_WORDS).map((part) => (miscased.includes(part) ? element("mark", [part]) : part));
}

function article({ line, source, reference, outputs }) {
  const rows = [
    [`Source, line ${line}`, [source]],
    ["Reference", [reference]],
    ...outputs.map(([system, text, miscased]) => [system, highlighted(text, miscased)]),
  ];
  return element("article", rows.flatMap(([name, text]) => [element("span", [name], "note"), element("span", text)]));
}

function show() {
  const variants = data.sets[setMenu.selectedIndex].variants;
  fillMenu(variantMenu, variants.map(([name]) => name));
  const systems = [...systemBoxes.querySelectorAll(":checked")].map((box) => box.value);
  const errors = ({ outputs }) => outputs.reduce((sum, [, , miscased]) => sum + miscased.length, 0);
  const lines = variants[variantMenu.selectedIndex][1]
    .map((line) => ({
      ...line,
      outputs: systems.flatMap((system) => line.outputs.filter(([name]) => name === system)),
    }))
    .sort((first, second) => errors(second) - errors(first));
  lineList.replaceChildren(...lines.slice(0, limit).map(article));
  moreButton.hidden = lines.length <= limit;
}

fillMenu(setMenu, data.sets.map(({ name }) => name));
for (const system of data.systems) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", value: system });
  box.checked = data.systems.length <= 4 || data.shown.includes(system);
  systemBoxes.append(element("label", [box, " ", system]));
}
// Open where there is most to see.
const caseErrors = data.sets[0].variants.map(([, lines]) =>
  lines.flatMap(({ outputs }) => outputs.flatMap(([, , miscased]) => miscased)).length);
fillMenu(variantMenu, data.sets[0].variants.map(([name]) => name));
variantMenu.selectedIndex = caseErrors.indexOf(Math.max(...caseErrors));
setMenu.form.addEventListener("change", () => {
  limit = STEP;
  show();
});
moreButton.addEventListener("click", () => {
  limit += STEP;
  show();
});
show();
