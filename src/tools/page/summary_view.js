// Statistics, remarks and loops, with the targets side by side.

const UNROLLING = {keep: "stays", remove: "removed", unroll: "unrolled", partial: "partly unrolled"};

function summaryView(main) {
  const targets = shownTargets().filter(target => !target.error);
  const figures = Object.keys(targets[0]?.statistics ?? {});
  const remarks = targets.flatMap(target =>
    target.remarks.map(([line, text]) => [target.name, lineLink(line), text]));
  const failures = shownTargets().filter(target => target.error);
  main.append(html("div", {class: "sheet"},
    html("h2", {}, "Statistics"),
    table(["target", ...figures], targets.map(target => [
      target.name, ...figures.map(name => target.statistics[name].toLocaleString("en"))]), "figures"),
    failures.map(target => html("p", {class: "error"}, target.error)),
    html("h2", {}, "Remarks"),
    remarks.length ? table(["target", "where", "remark"], remarks) : "There are none."));
  return "Each back end counts registers, spills and cycles as its Mesa driver does.";
}

function loopsView(main) {
  const targets = shownTargets().filter(target => !target.error);
  // A loop has a row for each place where its function is inlined.
  const loops = new Map();
  for (const target of targets) {
    const copies = new Map();
    for (const loop of target.loops) {
      copies.set(loop.id, (copies.get(loop.id) ?? 0) + 1);
      const key = `${loop.id}.${copies.get(loop.id)}`;
      if (!loops.has(key)) loops.set(key, {loop, decisions: new Map()});
      loops.get(key).decisions.set(target, loop.unroll);
    }
  }
  const detail = text => html("div", {class: "faint"}, text);
  const rows = [...loops.values()].map(({loop, decisions}) => [
    html("div", {style: `margin-left: ${Math.min(loop.depth - 1, 8)}em`},
         loop.line ? lineLink(loop.line) : `loop %${loop.id}`, ` in ${loop.function}`,
         html("div", {}, html("code", {}, sourceRows.get(loop.line)?.[3]?.trim() ?? ""))),
    html("div", {class: "trips"}, loop.trips, detail(`${loop.instr_cost} instructions each`)),
    ...targets.map(target => decisions.get(target)).map(decision => decision
      ? html("div", {}, html("b", {}, UNROLLING[decision.action]), detail(decision.reason)) : "")]);
  main.append(html("div", {class: "sheet"}, html("h2", {}, "Loops"), rows.length
    ? table(["loop", "trips", ...targets.map(target => target.name)], rows)
    : "This shader has none."));
  return "Trip counts are proved before unrolling, unless they say that they are guessed.";
}
