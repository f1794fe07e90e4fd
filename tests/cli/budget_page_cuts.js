// Added to the page by `budget_page.rs`. It looks for what a host cuts, and reports what it saw.

const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
const labels = (selector) => [...document.querySelectorAll(selector)].map((tile) => tile.ariaLabel);

function openRow(name) {
  const rows = [...document.querySelectorAll(".agent")];
  const row = rows.find((candidate) => candidate.querySelector(".name").textContent === name);
  row.open = true;
  row.dispatchEvent(new Event("toggle"));
  return row;
}

const seen = { closedRows: texts(".agent summary:has(.tag) .name"), cutTiles: labels(".tile.cut") };
openRow("Claude Code");
seen.byClaude = labels(".tile");

const codex = openRow("Codex");
seen.lost = texts(".lost .link");
[...codex.querySelectorAll(".lost .link")].at(-1).click();
seen.focused = document.activeElement.ariaLabel;
seen.zoomed = texts("#trail > *");

await new Promise((resolve) => {
  addEventListener("popstate", resolve);
  history.back();
});
seen.afterBack = texts("#trail > *");

document.body.textContent = `seen:${encodeURIComponent(JSON.stringify(seen))}:seen`;
