// The tree behind the map: folders, documents and sections. A node's children are worked out when
// it is first shown, so the page opens fast however large the project is.

// More tiles than this are slow to draw and too small to read.
const MAX_CHILDREN = 120;
const UNGROUPED = 48;
const GROUPS = 24;
const DOMINANT_SHARE = 0.8;

const sumOf = (nodes, key) => nodes.reduce((sum, node) => sum + node[key], 0);
const captionOf = (node) => node.caption ?? node.name;
const largestFirst = (a, b) => b.tokens - a.tokens;

/**
 * The documents of the page's data, as `tokenizer` counts them. `cuts` has, by path, where a host
 * stops reading. `html.rs` describes the rows.
 */
function readDocuments({ folders, documents, headings, recounts }, tokenizer, cuts) {
  return documents.map(([folder, name, title, usualTokens, sections], index) => {
    const path = folders[folder] ? `${folders[folder]}/${name}` : name;
    const recount = recounts[tokenizer]?.[index];
    const tokens = recount?.[0] ?? usualTokens;
    const cut = cuts.get(path);
    return {
      type: "document",
      name,
      title,
      // A tile has room for a few words, and the start of a numbered ID says little.
      caption: /^[A-Za-z]+-\d{6}/.test(name) ? title : name,
      tokens,
      lost: cut ? Math.ceil(cut.share * tokens) : 0,
      count: 1,
      folder: folders[folder],
      path,
      cut,
      sections,
      recount,
      headings,
    };
  });
}

/** The totals of a node that holds `entries`. */
const totalsOf = (entries) => ({
  tokens: sumOf(entries, "tokens"),
  lost: sumOf(entries, "lost"),
  count: sumOf(entries, "count"),
});

/** The root of a tree that holds `documents`. */
function buildTree(name, documents) {
  const newFolder = (name, path) => ({ type: "folder", name, path, entries: [] });
  const folders = new Map([["", newFolder(name, "")]]);
  const folderAt = (path) => {
    if (!folders.has(path)) {
      const slash = path.lastIndexOf("/");
      const folder = newFolder(`${path.slice(slash + 1)}/`, path);
      folderAt(path.slice(0, Math.max(slash, 0))).entries.push(folder);
      folders.set(path, folder);
    }
    return folders.get(path);
  };
  for (const entry of documents) folderAt(entry.folder).entries.push(entry);
  // Parents were added first, so this order totals each folder after all those inside it.
  for (const folder of [...folders.values()].reverse()) Object.assign(folder, totalsOf(folder.entries));
  const root = folders.get("");
  // Where one folder is nearly everything, as `context/` is, the first view shows what is in it.
  root.entries = root.entries.flatMap((node) =>
    node.type === "folder" && node.tokens > DOMINANT_SHARE * root.tokens
      ? node.entries.map((entry) => ({ ...entry, name: node.name + entry.name, caption: captionOf(entry) }))
      : node,
  );
  return root;
}

const entriesOf = (node) => (node.entries ??= sectionsOf(node));

/** What `node` divides into, in the order shown. Empty for a node that cannot be zoomed into. */
function childrenOf(node) {
  return (node.children ??= grouped(entriesOf(node).map(skipLoneFolders).sort(largestFirst)));
}

/** `a/` holding only `b/` becomes `a/b/`: a zoom that shows one tile tells nothing. */
function skipLoneFolders(node) {
  const only = node.type === "folder" && node.entries.length === 1 && node.entries[0];
  if (only?.type !== "folder") return node;
  return skipLoneFolders({ ...only, name: node.name + only.name, caption: captionOf(node) + only.name });
}

/** Keeps the large nodes and deals the rest into groups after them, so any one is a few zooms away. */
function grouped(nodes) {
  if (nodes.length <= MAX_CHILDREN) return nodes;
  const children = nodes.slice(0, UNGROUPED);
  const size = Math.max(GROUPS, Math.ceil((nodes.length - children.length) / GROUPS));
  for (let start = children.length; start < nodes.length; start += size) {
    const entries = nodes.slice(start, start + size);
    entries.forEach((entry, index) => (entry.rank ??= start + index));
    const [first, last] = [entries[0].rank + 1, entries[0].rank + entries.length];
    const name = `#${WHOLE.format(first)}–${WHOLE.format(last)} by size`;
    children.push({ type: "group", name, entries, ...totalsOf(entries) });
  }
  return children;
}

/** A document's sections in order, each with its own cost and how much of that a host cuts. */
function flatSections({ path, sections, recount, headings, cut, lost }) {
  const flat = [];
  for (let at = 0; at < sections.length; at += 4) {
    const [heading, level, line, usualTokens] = sections.slice(at, at + 4);
    const tokens = recount?.[1 + at / 4] ?? usualTokens;
    const name = headings[heading] || "(untitled)";
    flat.push({ type: "section", name, path, level, line, tokens, lost: 0, count: 0, entries: [] });
  }
  if (!cut) return flat;
  const afterCut = flat.filter((section) => section.line > cut.line);
  for (const section of afterCut) section.lost = section.tokens;
  const atCut = flat.findLast((section) => section.line <= cut.line);
  if (atCut) atCut.lost = Math.min(atCut.tokens, Math.max(lost - sumOf(afterCut, "tokens"), 1));
  return flat;
}

/** A document's sections, nested by heading level. */
function sectionsOf(entry) {
  const top = { level: -1, entries: [] };
  const enclosing = [top];
  for (const section of flatSections(entry)) {
    const { level, tokens, lost } = section;
    // Level 0 is frontmatter and opening text, which neither holds sections nor lies in one.
    while (enclosing.at(-1).level >= level) enclosing.pop();
    const parent = enclosing.at(-1);
    if (parent !== top && !parent.entries.length) {
      parent.entries.push({ ...parent, name: `${parent.name} (opening)`, entries: [] });
    }
    parent.entries.push(section);
    for (const outer of enclosing.slice(1)) {
      outer.tokens += tokens;
      outer.lost += lost;
    }
    if (level > 0) enclosing.push(section);
  }
  // A title's section is nearly the whole file, so its subsections stand in for it.
  const headed = top.entries.filter((section) => section.level > 0);
  if (headed.length !== 1 || !headed[0].entries.length) return top.entries;
  return top.entries.flatMap((section) => (section === headed[0] ? section.entries : section));
}

/** The nodes from `node` down to the document at `path`, or its section at `line`; else empty. */
function routeTo(node, path, line) {
  const isInDocument = node.type === "document" || node.type === "section";
  if (isInDocument && node.path !== path) return [];
  if (node.type === "folder" && node.path && !path.startsWith(`${node.path}/`)) return [];
  if (node.type === "document" && !line) return [node];
  for (const child of childrenOf(node)) {
    const route = routeTo(child, path, line);
    if (route.length) return [node, ...route];
  }
  return node.type === "section" && node.line === line ? [node] : [];
}

/** Tells a node from its siblings, also in a tree that is built again. */
const keyOf = (node) => `${node.name}:${node.line ?? ""}`;

/** The nodes from `root` along `keys`, as far as they lead. */
function routeAlong(root, keys) {
  const route = [root];
  for (const key of keys) {
    const child = childrenOf(route.at(-1)).find((node) => keyOf(node) === key);
    if (!child) break;
    route.push(child);
  }
  return route;
}
