// The data, the state in the address, and the few kinds of element that every view uses.
// Text from the shader only ever becomes text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const sourceRows = new Map(data.source.map(row => [row[0], row]));
const state = new URLSearchParams(location.hash.slice(1));
const ROW_HEIGHT = 18;

function remember(changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (value) state.set(key, value);
    else state.delete(key);
  }
  history.replaceState(null, "", "#" + state);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child !== undefined) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const largest = numbers => numbers.reduce((a, b) => Math.max(a, b), 0);
const pinnedLine = () => Number(state.get("line"));
const hiddenPanes = () => (state.get("hide") ?? "").split(",").filter(Boolean);
const shownTargets = () => data.targets.filter(target => !hiddenPanes().includes(target.name));
const chosenTarget = (targets = data.targets) =>
  targets.find(target => target.name === state.get("target")) ?? targets[0];

function placeOf(line) {
  const [, file, number] = sourceRows.get(line) ?? [line, data.name, line];
  return file === data.name ? `line ${number}` : `${file}:${number}`;
}

function lineLink(line) {
  const onclick = event => {
    event.preventDefault();
    show({view: "", line});
  };
  return line ? html("a", {href: `#line=${line}`, onclick}, placeOf(line)) : "";
}

function meter(value, most) {
  return html("span", {class: "gutter meter", style: `--share: ${100 * value / (most || 1)}%`},
              value ? String(value) : "");
}

// The browser lays out only the chunks that are on screen.
function rowList(rows) {
  const list = html("div", {class: "scroll rows", tabindex: 0});
  for (let first = 0; first < rows.length; first += 200) {
    const chunk = rows.slice(first, first + 200);
    const style = `contain-intrinsic-size: auto 100px auto ${chunk.length * ROW_HEIGHT}px`;
    list.append(html("div", {class: "chunk", style}, chunk));
  }
  rows.forEach((row, index) => { row.index = index; });
  return list;
}

function scrollToRow(row) {
  const list = row.closest(".scroll");
  list.scrollTop = row.index * ROW_HEIGHT - list.clientHeight / 3;
}

function targetMenu(targets) {
  return html("select", {"aria-label": "Target",
                         onchange: event => show({target: event.target.value, pass: ""})},
              targets.map(target => html("option", {
                selected: target === chosenTarget(targets) ? "" : undefined}, target.name)));
}

function targetPane(target, head, body, headClass = "head") {
  return html("section", {class: "pane", "data-target": target.name},
              html("div", {class: headClass},
                   html("h2", {}, target.name, html("small", {}, target.description)),
                   target.error ? [] : head()),
              target.error ? html("p", {class: "error"}, target.error) : body());
}

function table(headings, rows, kind) {
  return html("table", {class: kind},
              html("tr", {}, headings.map(heading => html("th", {}, heading))),
              rows.map(row => html("tr", {}, row.map(cell => html("td", {}, cell)))));
}

for (const target of data.targets) {
  target.instructions = (target.code ?? []).filter(row => row.length > 1)
    .map(([text, line, live, fallsThrough, jumps]) => ({text, line, live, fallsThrough, jumps}));
  target.peak = largest(target.instructions.map(instruction => instruction.live));
  // By source line. As in the statistics, Intel's waits do not count.
  target.costs = new Map();
  for (const {line, text} of target.instructions)
    if (line && !text.includes(" sync.nop ")) target.costs.set(line, (target.costs.get(line) ?? 0) + 1);
}
