// The header, and the choice of view. A view fills `main` and may return a line for the footer.

const VIEWS = [["", "Code", codeView], ["flow", "Control flow", flowView],
               ["loops", "Loops", loopsView], ["passes", "Passes", passesView],
               ["summary", "Summary", summaryView]];

function toggle(label, isOn, changes) {
  return html("button", {"aria-pressed": isOn, onclick: () => show(changes)}, label);
}

function show(changes) {
  remember(changes);
  const [current, , draw] = VIEWS.find(([key]) => key === state.get("view")) ?? VIEWS[0];
  document.getElementById("views").replaceChildren(
    ...VIEWS.map(([view, label]) => toggle(label, view === current, {view})));

  const hidden = hiddenPanes();
  const names = current === "passes" ? [] : data.targets.map(target => target.name);
  document.getElementById("panes").replaceChildren(
    ...[...current ? [] : ["Source", "NIR"], ...names].map(name => {
      const others = hidden.filter(other => other !== name);
      const isShown = others.length === hidden.length;
      return toggle(name, isShown, {hide: (isShown ? [...hidden, name] : others).join()});
    }));

  const main = document.querySelector("main");
  main.replaceChildren();
  const hint = draw(main);
  if (hint) document.querySelector("footer").textContent = hint;
}

document.title = `${data.name} – Caprock ${data.version}`;
document.querySelector("h1").append(data.name, html("small", {}, data.stage));
show({});
