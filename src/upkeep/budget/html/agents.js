// One bar for each agent, all on one scale, each opening into its list of files.

// An agent may list thousands of skills; the table has them all, the bar only what can be seen.
const NARROWEST_SHARE = 0.004;

function showAgents(data, explorer) {
  const scale = 1.04 * Math.max(1, data.max_tokens, ...data.agents.map((agent) => agent.total));
  const [target, max] = [data.target_tokens, data.max_tokens].map(WHOLE.format);
  byId("limits").textContent = `┆ target ${target}\u2003│ maximum ${max}`;
  for (const agent of data.agents) {
    const summary = element(
      "summary",
      "",
      element("span", "name", agent.name),
      bar(data, agent, scale),
      element("b", "number", cost(agent, agent.total)),
      element("span", "verdict", verdict(data, agent)),
    );
    const row = element("details", `agent ${agent.status}`, summary);
    row.name = "agent";
    row.ontoggle = () => {
      if (row.open && row.children.length === 1) row.append(...breakdown(agent, explorer));
      explorer.highlight(data.agents[[...row.parentNode.children].findIndex((it) => it.open)]);
    };
    byId("agents").append(row);
  }
}

function verdict({ target_tokens, max_tokens }, agent) {
  if (agent.status === "over_max") return `${cost(agent, agent.total - max_tokens)} over maximum`;
  if (agent.status === "over_target") return `${cost(agent, agent.total - target_tokens)} over target`;
  return `${cost(agent, target_tokens - agent.total)} to spare`;
}

function bar({ target_tokens, max_tokens }, agent, scale) {
  const share = (name, tokens) => {
    const part = element("span", "share");
    part.style.width = `${(100 * tokens) / scale}%`;
    part.title = `${name}: ${cost(agent, tokens)}`;
    return part;
  };
  const limit = (className, tokens) => {
    const line = element("span", className);
    line.style.left = `${(100 * tokens) / scale}%`;
    return line;
  };
  const wide = agent.files.filter((file) => file.tokens >= NARROWEST_SHARE * scale);
  const made = element(
    "span",
    "bar",
    ...wide.map((file) => share(file.path, file.tokens)),
    share("the rest", agent.total - sumOf(wide, "tokens")),
    limit("limit target", target_tokens),
    limit("limit", max_tokens),
  );
  made.ariaHidden = "true";
  return made;
}

function breakdown(agent, explorer) {
  const table = element("table");
  for (const { path, tokens, via, document: mapped } of agent.files) {
    const name = mapped ? button("link", () => explorer.reveal(mapped), path) : path;
    const cells = [
      ["number", cost(agent, tokens)],
      ["", name],
      ["quiet", via],
    ];
    table.append(element("tr", "", ...cells.map((cell) => element("td", ...cell))));
  }
  const basis = `${agent.estimated ? "Estimated" : "Counted"} with the ${agent.tokenizer} tokenizer.`;
  return [
    element("div", "files", agent.files.length ? table : "Nothing is loaded.", element("p", "quiet", basis)),
    ...agent.notes.map((note) => element("p", "note", note)),
  ];
}
