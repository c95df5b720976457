// Every pass that one target ran, and what the chosen one changed.

function changeRows(pass) {
  const KINDS = {"+": "row added", "-": "row removed", " ": "row"};
  const note = text => html("div", {class: "row"}, html("i", {}, `  ${text}`));
  const rows = pass.rows.map(row => row === "@"
    ? note("⋯") : html("div", {class: KINDS[row[0]]}, ` ${row[0]} ${row.slice(1)}`));
  if (pass.leftOut) rows.push(note(`and ${counted(pass.leftOut, "more row")}`));
  return rows.length ? rows : [note("It changed only which values the instructions read, or their notes.")];
}

function passesView(main) {
  const {passes, error} = chosenTarget();
  const most = largest(passes.map(pass => pass.lines));
  const changes = html("section", {class: "pane", id: "changes"});
  const buttons = passes.map((pass, index) => html("button", {
    class: pass.starts ? "pass starts" : "pass", disabled: pass.progress ? undefined : "",
    onclick: () => choose(index),
  }, html("span", {}, pass.name),
     html("span", {class: "faint"}, pass.progress && !pass.starts ? `+${pass.added} −${pass.removed}` : ""),
     meter(pass.progress ? pass.lines : 0, most)));

  function choose(index) {
    remember({pass: index});
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", i === index));
    changes.replaceChildren(
      html("div", {class: "head short"}, html("h2", {}, passes[index].name, html("small", {},
        passes[index].starts ? "makes this IR" : "changes these lines"))),
      rowList(changeRows(passes[index])));
  }

  const progress = passes.filter(pass => pass.progress).length;
  main.append(html("section", {class: "pane passes"},
    html("div", {class: "head short"}, html("h2", {}, "Passes ", targetMenu(data.targets),
      html("small", {}, `${progress} of ${passes.length} made progress`))),
    html("div", {class: "scroll"}, buttons, error && html("p", {class: "error"}, error))), changes);
  const wanted = Number(state.get("pass"));
  if (passes.length) choose(passes[wanted]?.progress ? wanted : 0);
  return "Lines added and removed, and the lines of IR afterwards. Renumbering does not count.";
}
