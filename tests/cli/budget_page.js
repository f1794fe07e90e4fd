// Added to the page by `budget_page.rs`. It acts as a user would, and reports what the page showed.

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((it) => it.textContent);
const labels = () => all(".tile").map((tile) => tile.ariaLabel);
const focused = () => document.activeElement.ariaLabel;
const press = (key) =>
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const area = (it) => it.offsetWidth * it.offsetHeight;
const filter = (text) => {
  press("/");
  document.activeElement.value = text;
  press("Enter");
};

const seen = { agents: texts(".agent summary .name"), totals: texts(".agent summary b"), top: labels() };
seen.loaded = texts(".tile.loaded > .label .name");
seen.shareOfFirst = area(all(".tile")[0]) / area(all("#map")[0]);

all(".tile")[0].focus();
press("ArrowRight");
seen.afterRight = focused();
press("ArrowLeft");
seen.afterLeft = focused();

seen.mostTiles = 0;
all(".tile").find((tile) => tile.ariaLabel.includes("by size"))?.focus();
while (!document.activeElement.matches(".leaf")) {
  document.activeElement.click();
  seen.mostTiles = Math.max(seen.mostTiles, labels().length);
}
seen.trail = texts("#trail > *");
seen.deepest = labels();
seen.detail = texts("#detail code")[0];
press("Escape");
seen.afterEscape = focused();

filter("no such words");
seen.unmatched = texts("#map")[0];
filter("IMG");
seen.filtered = labels();
seen.filteredDetail = texts("#detail b")[0];
seen.images = all("img").length;

const row = all(".agent")[0];
row.open = true;
row.dispatchEvent(new Event("toggle"));
row.querySelector(".link").click();
seen.revealed = texts("#trail > *").at(-1);

document.body.textContent = `seen:${encodeURIComponent(JSON.stringify(seen))}:seen`;
