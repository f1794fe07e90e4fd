// One bar for each agent, all on one scale, each opening into its list of files.

// An agent may list thousands of skills; the table has them all, the bar only what can be seen.
const NARROWEST_SHARE = 0.004;

function showAgents(data, explorer) {
  const scale = 1.04 * Math.max(1, data.max_tokens, ...data.agents.map((agent) => agent.total + agent.lost));
  const [target, max] = [data.target_tokens, data.max_tokens].map(WHOLE.format);
  byId("limits").textContent = `┆ target ${target}\u2003│ maximum ${max}`;
  for (const agent of data.agents) {
    const summary = element(
      "summary",
      "",
      element("span", "name", agent.name),
      bar(data, agent, scale),
      element("b", "number", cost(agent, agent.total)),
      element("span", "verdict", verdict(data, agent), lossTag(agent)),
    );
    const row = element("details", `agent ${agent.status}`, summary);
    row.name = "agent";
    row.ontoggle = () => {
      explorer.choose(data.agents[[...row.parentNode.children].findIndex((other) => other.open)]);
      if (row.open && row.children.length === 1) row.append(...breakdown(agent, explorer));
    };
    byId("agents").append(row);
  }
}

function verdict({ target_tokens, max_tokens }, agent) {
  if (agent.status === "over_max") return `${cost(agent, agent.total - max_tokens)} over maximum`;
  if (agent.status === "over_target") return `${cost(agent, agent.total - target_tokens)} over target`;
  return `${cost(agent, target_tokens - agent.total)} to spare`;
}

const lossTag = (agent) => (agent.lost ? element("span", "tag", `${cost(agent, agent.lost)} cut`) : "");

function bar({ target_tokens, max_tokens }, agent, scale) {
  const share = (name, tokens, className = "share") => {
    const part = element("span", className);
    part.style.width = `${(100 * tokens) / scale}%`;
    part.title = `${name}: ${cost(agent, tokens)}`;
    return part;
  };
  const limit = (className, tokens) => {
    const line = element("span", className);
    line.style.left = `${(100 * tokens) / scale}%`;
    return line;
  };
  const wide = agent.files.filter((file) => file.tokens >= NARROWEST_SHARE * scale).sort(largestFirst);
  const made = element(
    "span",
    "bar",
    ...wide.map((file) => share(file.path, file.tokens)),
    share("the rest", agent.total - sumOf(wide, "tokens")),
    share("cut by the host", agent.lost, "hatched"),
    limit("limit target", target_tokens),
    limit("limit", max_tokens),
  );
  made.ariaHidden = "true";
  return made;
}

function breakdown(agent, explorer) {
  const table = element("table");
  for (const { path, tokens, via, cut, listed, document: mapped } of agent.files.toSorted(largestFirst)) {
    const name = mapped ? button("link", () => explorer.reveal(mapped), path) : path;
    const about = element("td", "", name, " ", element("span", "quiet", via));
    if (cut) about.append(element("span", "tag", `${cost(agent, cut.tokens)} cut`));
    if (cut && mapped && !listed) about.append(lostSections(mapped, explorer));
    table.append(element("tr", "", element("td", "number", cost(agent, tokens)), about));
  }
  const basis = `${agent.estimated ? "Estimated" : "Counted"} with the ${agent.tokenizer} tokenizer.`;
  return [
    element("div", "files", agent.files.length ? table : "Nothing is loaded.", element("p", "quiet", basis)),
    ...agent.notes.map((note) => element("p", "note", note)),
  ];
}

/** A link to each section that the host cuts from the document at `path`. */
function lostSections(path, explorer) {
  const link = ({ name, line }) => button("link", () => explorer.reveal(path, line), name);
  const list = element("ol", "lost");
  for (const section of explorer.lostSections(path)) list.append(element("li", "", link(section)));
  list.ariaLabel = "Sections that are cut";
  return list;
}
