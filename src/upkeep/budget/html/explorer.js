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
    this.documents = readDocuments(data);
    this.applyFilter();
    this.highlight();
    new ResizeObserver(() => this.drawMap()).observe(this.map);
    let pending;
    this.filter.oninput = () => {
      clearTimeout(pending);
      pending = setTimeout(() => this.applyFilter(), 100);
    };
    document.onkeydown = (event) => this.onKey(event);
    this.map.onpointerleave = () => this.describe(this.route.at(-1));
  }

  reveal(path) {
    this.filter.value = "";
    this.applyFilter();
    this.zoomTo(routeTo(this.route[0], path));
    this.map.scrollIntoView({ block: "nearest" });
  }

  /** Marks the files that `agent` loads whole, or with no agent, that any of them does. */
  highlight(agent) {
    const files = (agent ? [agent] : this.data.agents).flatMap((each) => each.files);
    this.loaded = new Set(files.filter((file) => file.document && !file.listed).map((file) => file.document));
    byId("legend-text").textContent = agent ? `loaded at start: ${agent.name}` : "loaded at start";
    this.show(this.route);
  }

  applyFilter() {
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (entry, word) =>
      (entry.searchable ??= `${entry.path} ${entry.title}`.toLowerCase()).includes(word);
    const kept = this.documents.filter((entry) => words.every((word) => matches(entry, word)));
    this.show([buildTree(this.data.project, kept)]);
  }

  zoomInto(node) {
    if (childrenOf(node).length) this.zoomTo([...this.route, node]);
    else this.describe(node);
  }

  zoomTo(route) {
    const cameFrom = this.route[route.length];
    this.show(route);
    (this.boxes.find((box) => box.node === cameFrom)?.tile ?? this.boxes[0]?.tile ?? this.map).focus({
      preventScroll: true,
    });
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
    const tile = this.place(this.control("tile", node), box);
    tile.style.setProperty("--hue", HUES[index % HUES.length]);
    tile.ariaLabel = `${node.name}, ${cost(this.data, node.tokens)} tokens`;
    // The map is one stop for Tab; the arrow keys move within it.
    tile.tabIndex = index ? -1 : 0;
    tile.addEventListener("focus", () => {
      for (const other of this.boxes) other.tile.tabIndex = other.tile === tile ? 0 : -1;
    });
    tile.classList.toggle("leaf", !entriesOf(node).length);
    if (entriesOf(node).length > 1 && width > 80 && height > 3 * LABEL_HEIGHT) {
      tile.classList.add("nested");
      const inside = { x: 3, y: LABEL_HEIGHT, width: width - 6, height: height - LABEL_HEIGHT - 3 };
      const visible = squarify(childrenOf(node), inside).filter((it) => Math.min(it.width, it.height) > 4);
      tile.append(...visible.map((inner) => this.place(element("span", "inner"), inner)));
    }
    return tile;
  }

  place(made, { node, x, y, width, height }) {
    const pixels = (length) => `${Math.max(length - TILE_GAP, 1)}px`;
    Object.assign(made.style, {
      left: `${x}px`,
      top: `${y}px`,
      width: pixels(width),
      height: pixels(height),
    });
    made.classList.toggle("loaded", this.isLoaded(node));
    if (width > 44 && height > LABEL_HEIGHT) {
      const tokens = height > 40 || width > 140 ? cost(this.data, node.tokens, SHORT) : "";
      made.append(
        element("span", "label", element("span", "name", captionOf(node)), element("span", "number", tokens)),
      );
    }
    return made;
  }

  drawRanking() {
    const whole = this.route.at(-1);
    const rows = childrenOf(whole).map((node) => {
      const row = this.control(this.isLoaded(node) ? "loaded" : "", node);
      const share = percent(node.tokens, whole.tokens);
      row.tabIndex = -1;
      row.style.setProperty("--share", share);
      row.append(
        element("span", "name", node.name),
        element("span", "number", cost(this.data, node.tokens)),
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

  isLoaded(node) {
    return node.type !== "folder" && Boolean(this.loaded?.has(node.path));
  }

  describe(node) {
    const facts = [
      `${cost(this.data, node.tokens)} tokens`,
      node.type !== "document" && node.count && counted(node.count, "document"),
      this.isLoaded(node) && "loaded at start",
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
      this.applyFilter();
      this.zoomTo(this.route);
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
