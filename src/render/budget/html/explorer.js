// The treemap with its trail, ranking and filter.

// Orange is kept for what is loaded at session start.
const HUES = [250, 165, 300, 210, 135, 340, 275, 190];
const TILE_GAP = 2;
const LABEL_HEIGHT = 22;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Explorer {
  map = byId("map");
  filter = byId("filter");
  /** The nodes from the root to the one shown. */
  route = [];
  /** The boxes on the map, each with its `tile`. */
  boxes = [];

  constructor(data) {
    this.data = data;
    this.choose();
    new ResizeObserver(() => this.drawMap()).observe(this.map);
    this.filter.oninput = () => {
      clearTimeout(this.pendingFilter);
      this.pendingFilter = setTimeout(() => {
        this.show([this.filteredTree()]);
        history.replaceState(this.place(), "");
        this.scrollIntoView();
      }, 100);
    };
    document.onkeydown = (event) => this.onKey(event);
    this.map.onpointerleave = () => this.describe(this.route.at(-1));
    window.onpopstate = ({ state }) => this.restore(state ?? { filter: "", keys: [] });
  }

  /** Shows the tree as `agent` counts, loads and cuts it. With no agent, as any of them does. */
  choose(agent) {
    const agents = agent ? [agent] : this.data.agents;
    const isWhole = (file) => file.document && !file.listed;
    const cuts = new Map();
    this.loaded = new Set();
    for (const { name, files } of agents) {
      for (const { document: path, cut } of files.filter(isWhole)) {
        this.loaded.add(path);
        if (cut && cut.share > (cuts.get(path)?.share ?? 0)) cuts.set(path, { ...cut, by: name });
      }
    }
    const { tokenizer, estimated } = agent ?? this.data;
    this.counting = { tokenizer, estimated };
    this.documents = readDocuments(this.data, tokenizer, cuts);
    byId("tree-heading").textContent = agent ? `The tree in tokens: ${agent.name}` : "The tree in tokens";
    byId("legend-cut").hidden = !cuts.size;
    this.cuts = cuts;
    this.restore(this.place());
  }

  /** The sections of the document at `path` that the chosen agent does not get whole. */
  lostSections(path) {
    const entry = this.documents.find((candidate) => candidate.path === path);
    return flatSections(entry).filter((section) => section.lost);
  }

  /** Zooms to the document at `path`, or to the tile of its section at `line`. */
  reveal(path, line) {
    this.filter.value = "";
    const route = routeTo(this.filteredTree(), path, line);
    const section = line ? route.pop() : undefined;
    this.zoomTo(route, section);
  }

  /** What is shown, in the form in which the browser's history keeps it. */
  place() {
    return { filter: this.filter.value, keys: this.route.slice(1).map(keyOf) };
  }

  restore({ filter, keys }) {
    this.filter.value = filter;
    this.show(routeAlong(this.filteredTree(), keys));
  }

  filteredTree() {
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (entry, word) =>
      (entry.searchable ??= `${entry.path} ${entry.title}`.toLowerCase()).includes(word);
    const kept = this.documents.filter((entry) => words.every((word) => matches(entry, word)));
    return buildTree(this.data.project, kept);
  }

  scrollIntoView() {
    const { top, bottom } = this.map.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) byId("tree").scrollIntoView();
  }

  zoomInto(node) {
    if (childrenOf(node).length) this.zoomTo([...this.route, node]);
    else this.describe(node);
  }

  /** Shows the last node of `route`, with the focus on `wanted` or on the tile that was left. */
  zoomTo(route, wanted) {
    const cameFrom = this.route[route.length];
    this.show(route);
    history.pushState(this.place(), "");
    const focused = this.boxes.find((box) => box.node === (wanted ?? cameFrom)) ?? this.boxes[0];
    (focused?.tile ?? this.map).focus({ preventScroll: true });
    this.scrollIntoView();
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) {
      const from = { opacity: 0.3, transform: `scale(${cameFrom ? 1.015 : 0.985})` };
      this.map.animate([from, {}], { duration: 140, easing: "ease-out" });
    }
  }

  show(route) {
    this.route = route;
    this.drawTrail();
    this.drawMap();
    this.drawRanking();
    this.describe(route.at(-1));
  }

  drawTrail() {
    const steps = this.route.map((node, depth) =>
      depth === this.route.length - 1
        ? Object.assign(element("span", "", node.name), { ariaCurrent: "location" })
        : button("link", () => this.zoomTo(this.route.slice(0, depth + 1)), node.name),
    );
    byId("trail").replaceChildren(...steps);
  }

  drawMap() {
    const focused = this.boxes.find((box) => box.tile === document.activeElement)?.node;
    const area = { x: 0, y: 0, width: this.map.clientWidth, height: this.map.clientHeight };
    this.boxes = squarify(childrenOf(this.route.at(-1)), area);
    for (const [index, box] of this.boxes.entries()) box.tile = this.tile(box, index);
    this.map.replaceChildren(...this.boxes.map((box) => box.tile));
    if (!this.boxes.length) {
      this.map.append(element("p", "quiet", this.filter.value ? "No document matches." : "Nothing here."));
    }
    this.boxes.find((box) => box.node === focused)?.tile.focus({ preventScroll: true });
  }

  tile(box, index) {
    const { node, width, height } = box;
    const tile = this.position(this.control("tile", node), box);
    tile.style.setProperty("--hue", HUES[index % HUES.length]);
    tile.ariaLabel = `${node.name}, ${cost(this.counting, node.tokens)} tokens${node.lost ? `, ${this.loss(node)}` : ""}`;
    // The map is one stop for Tab; the arrow keys move within it.
    tile.tabIndex = index ? -1 : 0;
    tile.addEventListener("focus", () => {
      for (const other of this.boxes) other.tile.tabIndex = other.tile === tile ? 0 : -1;
    });
    tile.classList.toggle("leaf", !entriesOf(node).length);
    if (entriesOf(node).length > 1 && width > 80 && height > 3 * LABEL_HEIGHT) {
      tile.classList.add("nested");
      const inside = { x: 3, y: LABEL_HEIGHT, width: width - 6, height: height - LABEL_HEIGHT - 3 };
      const isVisible = (inner) => Math.min(inner.width, inner.height) > 4;
      const visible = squarify(childrenOf(node), inside).filter(isVisible);
      tile.append(...visible.map((inner) => this.position(element("span", "inner"), inner)));
    }
    return tile;
  }

  position(made, { node, x, y, width, height }) {
    const pixels = (length) => `${Math.max(length - TILE_GAP, 1)}px`;
    Object.assign(made.style, {
      left: `${x}px`,
      top: `${y}px`,
      width: pixels(width),
      height: pixels(height),
    });
    this.mark(made, node);
    made.classList.toggle("tall", height > 3 * LABEL_HEIGHT);
    if (width > 44 && height > LABEL_HEIGHT) {
      const tokens = height > 40 || width > 140 ? cost(this.counting, node.tokens, SHORT) : "";
      made.append(
        element("span", "label", element("span", "name", captionOf(node)), element("span", "number", tokens)),
      );
    }
    return made;
  }

  drawRanking() {
    const whole = this.route.at(-1);
    const rows = childrenOf(whole).map((node) => {
      const row = this.control("", node);
      this.mark(row, node);
      const share = percent(node.tokens, whole.tokens);
      row.tabIndex = -1;
      row.style.setProperty("--share", share);
      row.append(
        element("span", "name", node.name, node.lost ? element("span", "tag", "cut") : ""),
        element("span", "number", cost(this.counting, node.tokens)),
        element("span", "number quiet", share),
      );
      return element("li", "", row);
    });
    if (rows.length) rows[0].firstChild.tabIndex = 0;
    byId("ranking").replaceChildren(...rows);
    byId("ranking").scrollTop = 0;
  }

  /** A button that describes `node` when pointed at, and zooms into it when pressed. */
  control(className, node) {
    const made = button(className, () => this.zoomInto(node));
    made.onfocus = made.onpointerenter = () => this.describe(node);
    return made;
  }

  /** Colours what is loaded, and hatches the share that is cut. */
  mark(made, node) {
    made.classList.toggle("loaded", this.isLoaded(node));
    made.classList.toggle("cut", node.lost > 0);
    made.style.setProperty("--lost", percent(node.lost, node.tokens));
  }

  isLoaded(node) {
    return node.type !== "folder" && this.loaded.has(node.path) && node.lost < node.tokens;
  }

  loss(node) {
    const amount = node.lost < node.tokens ? cost(this.counting, node.lost) : "all";
    return `${amount} cut by ${this.cuts.get(node.path)?.by ?? "a host"}`;
  }

  describe(node) {
    const facts = [
      `${cost(this.counting, node.tokens)} tokens`,
      node.type !== "document" && node.count && counted(node.count, "document"),
      this.isLoaded(node) && "loaded at start",
      node.lost && this.loss(node),
    ];
    const place = node.line ? `${node.path}:${node.line}` : node.path;
    byId("detail").replaceChildren(
      element("b", "", node.title || node.name),
      ` · ${facts.filter(Boolean).join(" · ")}`,
      element("code", "", place ?? ""),
    );
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { key, target } = event;
    if (target === this.filter) {
      if (key !== "Enter") return;
      clearTimeout(this.pendingFilter);
      this.zoomTo([this.filteredTree()]);
    } else if (key === "/") {
      this.filter.select();
    } else if ((key === "Escape" || key === "Backspace") && this.route.length > 1) {
      this.zoomTo(this.route.slice(0, -1));
    } else if (key in DIRECTIONS && target.matches(".tile")) {
      neighbour(this.boxes, target, DIRECTIONS[key])?.tile.focus();
    } else if (key in DIRECTIONS && target.matches("#ranking button")) {
      const isForward = key === "ArrowDown" || key === "ArrowRight";
      target.parentNode[isForward ? "nextSibling" : "previousSibling"]?.firstChild.focus();
    } else {
      return;
    }
    event.preventDefault();
  }
}

/** The box that touches `tile` on the given side and shares the longest edge with it. */
function neighbour(boxes, tile, [across, down]) {
  const from = boxes.find((box) => box.tile === tile);
  const [at, size, side, length] = across ? ["x", "width", "y", "height"] : ["y", "height", "x", "width"];
  const gap = (box) => (across + down > 0 ? box[at] - from[at] - from[size] : from[at] - box[at] - box[size]);
  const shared = (box) =>
    Math.min(box[side] + box[length], from[side] + from[length]) - Math.max(box[side], from[side]);
  const touching = boxes.filter((box) => Math.abs(gap(box)) < 0.01 && shared(box) > 0);
  return touching.sort((a, b) => shared(b) - shared(a))[0];
}
