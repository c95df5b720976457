// The control flow graph of each target's machine code: blocks in program order, with jumps forward
// on the right and jumps back on the left.

function findBlocks(instructions) {
  const starts = new Set([0]);
  instructions.forEach(({fallsThrough, jumps}, index) => {
    for (const to of jumps) starts.add(to);
    if (jumps.length || !fallsThrough) starts.add(index + 1);
  });
  starts.delete(instructions.length);
  const firsts = [...starts].sort((a, b) => a - b);
  const numbers = new Map(firsts.map((first, number) => [first, number]));
  return firsts.map((first, number) => {
    const body = instructions.slice(first, firsts[number + 1]);
    const last = body.at(-1);
    return {first, body, depth: 0, jumps: last.jumps.map(to => numbers.get(to)),
            fallsThrough: last.fallsThrough && number + 1 < firsts.length};
  });
}

// Short edges take the inner lanes, so that nested constructs do not cross.
function assignLanes(edges, blockCount) {
  const lanesTaken = new Array(blockCount).fill(0);
  for (const edge of edges.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from))) {
    const [low, high] = [Math.min(edge.from, edge.to), Math.max(edge.from, edge.to)];
    edge.lane = largest(lanesTaken.slice(low, high + 1)) + 1;
    lanesTaken.fill(edge.lane, low, high + 1);
  }
  return largest(lanesTaken);
}

function linesOf(block) {
  const lines = block.body.map(({line}) => line).filter(Boolean).sort((a, b) => a - b);
  if (!lines.length) return "";
  const [first, last] = [placeOf(lines[0]), placeOf(lines.at(-1))];
  return first === last ? first : `${first} to ${last}`.replace(/^line (\d+) to line/, "lines $1 to");
}

function flowGraph(target, blocks) {
  const [WIDTH, HEIGHT, STEP, LANE] = [210, 38, 54, 11];
  const edges = blocks.flatMap((block, from) => block.jumps.map(to => ({from, to})));
  const back = edges.filter(edge => edge.to <= edge.from);
  const left = LANE * (assignLanes(back, blocks.length) + 1);
  const forward = edges.filter(edge => edge.to > edge.from);
  const right = LANE * (assignLanes(forward, blocks.length) + 1);
  for (const edge of back) for (let i = edge.to; i <= edge.from; ++i) ++blocks[i].depth;

  const arrow = (kind, d) => svg("path", {class: kind, d});
  const sideEdge = (kind, x, outward) => ({from, to, lane}) => arrow(kind,
    `M${x} ${from * STEP + HEIGHT - 9}h${outward * (lane * LANE + 5)}V${to * STEP + 10}H${x}` +
    `m${5 * outward} -4l${-5 * outward} 4l${5 * outward} 4`);
  const node = (block, number) => {
    const isPinned = block.body.some(({line}) => line && line === pinnedLine());
    const onclick = () => {
      show({view: ""});
      visitInstruction(target, block.first);
    };
    const peak = largest(block.body.map(({live}) => live));
    return svg("g", {class: `block ${block.depth ? "in-loop" : ""} ${isPinned ? "pinned" : ""}`,
                     style: `--depth: ${Math.min(11 * block.depth, 44)}%`, onclick,
                     transform: `translate(${left} ${number * STEP})`},
               svg("rect", {width: WIDTH, height: HEIGHT, rx: 5}),
               svg("text", {x: 9, y: 15}, `B${number}: ${counted(block.body.length, "instruction")}`),
               svg("text", {x: 9, y: 30, class: "faint"},
                   [`${peak} live`, linesOf(block)].filter(Boolean).join(", ")),
               block.fallsThrough
                 ? arrow("next", `M${WIDTH / 2} ${HEIGHT}V${STEP}m-4 -5l4 5l4 -5`) : undefined);
  };
  return svg("svg", {class: "graph", width: left + WIDTH + right, height: blocks.length * STEP},
             blocks.map(node), forward.map(sideEdge("jump", left + WIDTH, 1)),
             back.map(sideEdge("back", left, -1)));
}

function flowView(main) {
  main.append(...shownTargets().map(target => {
    const blocks = target.error ? [] : findBlocks(target.instructions);
    return targetPane(target, () => html("div", {class: "faint"}, counted(blocks.length, "block")),
                      () => html("div", {class: "scroll"}, flowGraph(target, blocks)), "head short");
  }));
  return "The paths that one lane can take. Click a block to see its code.";
}
