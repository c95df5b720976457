// Source, NIR and machine code side by side, linked by source line.

const rowsOfLine = new Map();

function linkedRow(line, ...children) {
  const row = html("div", {class: "row"}, ...children);
  if (!line) return row;
  row.dataset.line = line;
  row.style.setProperty("--hue", line * 67 % 360);
  if (!rowsOfLine.has(line)) rowsOfLine.set(line, []);
  rowsOfLine.get(line).push(row);
  return row;
}

function markLine(line, kind) {
  for (const row of document.querySelectorAll(`.row.${kind}`)) row.classList.remove(kind);
  for (const row of rowsOfLine.get(line) ?? []) row.classList.add(kind);
}

// Every list but the one that was clicked scrolls to its first row of that line.
function pinLine(line, clickedList) {
  remember({line});
  markLine(0, "visited");
  markLine(line, "pinned");
  const scrolled = new Set([clickedList]);
  for (const row of rowsOfLine.get(line) ?? []) {
    if (!scrolled.has(row.closest(".scroll"))) scrollToRow(row);
    scrolled.add(row.closest(".scroll"));
  }
  for (const chart of document.querySelectorAll(".pressure")) chart.markLine(line);
  const costs = shownTargets().filter(target => !target.error).map(target => {
    const count = target.costs.get(line) ?? 0;
    return `${counted(count, "instruction")} on ${target.name}`;
  });
  document.querySelector("footer").textContent =
    line ? `${placeOf(line)}: ${costs.join(", ")}` : "Click a row to follow its source line.";
}

function visitInstruction(target, index) {
  const row = target.rows[index];
  pinLine(target.instructions[index].line, row.closest(".scroll"));
  row.classList.add("visited");
  scrollToRow(row);
}

// An offset, then the mnemonic after any predicate or slot, then operands and a comment.
const INSTRUCTION = /^((?:\/\*.*?\*\/|\s*[0-9a-f]{4,}\s+\d*)\s*)((?:\([^)]*\)|@\S+|\w:)\s+)?(\S+)(.*?)(\/\/.*)?$/;

function colouredInstruction(text) {
  const parts = INSTRUCTION.exec(text);
  if (!parts) return [text];
  const [, offset, prefix = "", mnemonic, operands, comment = ""] = parts;
  const tight = words => words.replace(/ {3,}/g, "  ");
  const start = offset.startsWith("/") ? offset.replace(/[/* ]/g, "") + " " : offset;
  return [html("i", {}, start), prefix.replace(/ +$/, " "), html("b", {}, mnemonic),
          tight(operands), html("i", {}, comment)];
}

function pressureChart(target) {
  const {instructions, peak, available} = target;
  const top = Math.max(peak, 1);
  const span = (first, count, height) => `M${first} ${top}v${-height}h${count}v${height}z`;
  const outline = instructions.map(({live}) => `V${top - live}h1`).join("");
  const loops = instructions.flatMap(({jumps}, index) => jumps.filter(to => to <= index)
    .map(to => svg("path", {class: "loop", d: span(to, index + 1 - to, top)})));
  const marks = svg("path", {class: "marks"});
  const title = svg("title");
  const indexAt = event => {
    const box = chart.getBoundingClientRect();
    const index = Math.floor((event.clientX - box.left) / box.width * instructions.length);
    return Math.max(0, Math.min(instructions.length - 1, index));
  };
  const chart = svg("svg", {
    class: "pressure", viewBox: `0 0 ${instructions.length} ${top}`, preserveAspectRatio: "none",
    role: "img", "aria-label": `Live registers along the program, at most ${peak} of ${available}`,
    onclick: event => visitInstruction(target, indexAt(event)),
    onmousemove: event => {
      title.textContent = `${instructions[indexAt(event)].live} live registers; loops are shaded`;
    },
  }, title, loops, svg("path", {class: peak > 0.9 * available ? "area full" : "area",
                                d: `M0 ${top}${outline}V${top}z`}), marks);
  chart.markLine = line => marks.setAttribute("d", instructions.map((instruction, index) =>
    line && instruction.line === line ? span(index, 1, instruction.live) : "").join(""));
  return chart;
}

function machinePane(target) {
  const head = () => [
    html("div", {class: "faint"}, `${counted(target.statistics.instructions, "instruction")}, ` +
         `SIMD${target.statistics.simd}, up to ${target.peak} of ${target.available} registers live`),
    pressureChart(target)];
  const body = () => {
    const rows = target.code.map(([text, line, live]) => linkedRow(
      line, meter(live ?? 0, target.peak), line === undefined ? text : colouredInstruction(text)));
    target.rows = rows.filter((row, index) => target.code[index].length > 1);
    return rowList(rows);
  };
  return targetPane(target, head, body);
}

function sourcePane(target) {
  const {costs} = target;
  const most = largest([...costs.values()]);
  const remarks = new Map();
  for (const [line, text] of target.remarks) remarks.set(line, [...remarks.get(line) ?? [], text]);

  const rows = [];
  let shownFile = data.name;
  for (const [line, file, number, text] of data.source) {
    if (file !== shownFile) rows.push(html("div", {class: "row file"}, shownFile = file));
    const cells = [html("span", {class: "gutter"}, String(number)),
                   meter(costs.get(line) ?? 0, most), text ?? html("i", {}, "(no text)")];
    rows.push(linkedRow(costs.has(line) || rowsOfLine.has(line) ? line : 0, cells));
    for (const remark of remarks.get(line) ?? [])
      rows.push(html("div", {class: "row remark", title: remark}, `${" ".repeat(11)}↑ ${remark}`));
  }
  const note = rows.length
    ? `Line numbers, then how many instructions each line became on ${target.name}.`
    : "This module has no source lines. Compile it with -g, or give Caprock its source.";
  return html("section", {class: "pane", id: "source"},
              html("div", {class: "head"}, html("h2", {}, "Source ", targetMenu(compiledTargets())),
                   html("p", {class: "faint"}, note)),
              rowList(rows));
}

function nirPane(target) {
  const rows = target.nir.map(([text, line]) => {
    const tight = text.replace(/^ {4}/, "").replace(/^ +/, indent => indent.slice(indent.length / 2));
    const [, result, operation, rest] = /^(.*? = |\s*)(@?\w*)(.*)$/.exec(tight) ?? ["", "", "", tight];
    return linkedRow(line, " ", html("i", {}, result), html("b", {}, operation), rest);
  });
  return html("section", {class: "pane", id: "nir"},
              html("div", {class: "head"}, html("h2", {}, "NIR ", targetMenu(compiledTargets())),
                   html("p", {class: "faint"}, "Optimised and lowered, as the back end receives it.")),
              rowList(rows));
}

const compiledTargets = () => data.targets.filter(target => !target.error);

function codeView(main) {
  rowsOfLine.clear();
  const target = chosenTarget(compiledTargets());
  const shows = name => target && !hiddenPanes().includes(name);
  // The source comes last, to learn which of its lines have rows elsewhere.
  const panes = shownTargets().map(machinePane);
  if (shows("NIR") && target.nir.length) panes.unshift(nirPane(target));
  if (shows("Source")) panes.unshift(sourcePane(target));
  main.append(...panes);

  const lineAt = event => Number(event.target.closest(".row")?.dataset.line ?? 0);
  for (const list of main.querySelectorAll(".rows")) {
    list.onmouseover = event => markLine(lineAt(event), "hover");
    list.onmouseleave = () => markLine(0, "hover");
    list.onclick = event => pinLine(lineAt(event), list);
  }
  pinLine(pinnedLine());
}
