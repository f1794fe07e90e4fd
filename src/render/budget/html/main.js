// Starts the page. `html.rs` joins the scripts of this folder into one module, with this one last.

const data = JSON.parse(byId("data").textContent);
const explorer = new Explorer(data);
showAgents(data, explorer);

const facts = [
  counted(explorer.documents.length, "document"),
  `${cost(data, sumOf(explorer.documents, "tokens"))} tokens (${data.tokenizer})`,
  ...data.left_out,
  [data, ...data.agents].some((source) => source.estimated) && "~ marks an estimate",
];
document.title = byId("project").textContent = `${data.project}: context budget`;
byId("summary").textContent = facts.filter(Boolean).join(" · ");
