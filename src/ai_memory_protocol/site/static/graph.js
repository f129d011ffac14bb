// The interactive graph, for the front page and for each needflow.
"use strict";

class MemoryGraph {
  static MOST = 400;
  // On a phone, the graph starts no smaller than this, where its labels are 12 px high.
  static READABLE_ZOOM = 12 / 13;

  /** Each memory is {id, title, standing, colour, url, links: [[label, id]]}. */
  constructor(frame, memories) {
    this.frame = frame;
    this.byId = new Map(memories.map((memory) => [memory.id, memory]));
    this.neighbours = new Map(memories.map((memory) => [memory.id, new Set()]));
    for (const { id, links } of memories) {
      for (const [, target] of links) {
        this.neighbours.get(id).add(target);
        this.neighbours.get(target).add(id);
      }
    }
    this.build();
    // A graph that is hidden or far down the page is drawn once it comes near the window.
    const whenNear = (changes) => {
      this.isNear = changes.at(-1).isIntersecting;
      this.drawIfWanted();
    };
    new IntersectionObserver(whenNear, { rootMargin: "400px" }).observe(frame);
  }

  /** What `show` needs to put the graph back as it is now. */
  get view() {
    if (this.request) return this.request.view;
    return this.cy && { limit: this.limit, zoom: this.cy.zoom(), pan: this.cy.pan(), size: this.size };
  }

  get size() {
    return `${this.canvas.clientWidth} ${this.canvas.clientHeight}`;
  }

  get isOnPhone() {
    return matchMedia("(max-width: 40em)").matches;
  }

  build() {
    const button = (text, ariaLabel, onclick) =>
      memoryButton({ ariaLabel, title: ariaLabel, onclick }, text);
    this.canvas = memoryElement("div", { className: "memory-canvas", role: "img" });
    this.canvas.ariaLabel = "A graph of the listed memories and their links";
    this.caption = memoryElement("span", {});
    const fit = button("Fit", "Fit the graph to its frame", () => this.fit());
    this.more = button("More", "Draw more memories", () => {
      this.draw(this.limit * 2);
      if (this.more.hidden) fit.focus();
    });
    const bar = memoryElement(
      "div",
      { className: "memory-graph-bar" },
      this.caption,
      this.more,
      button("−", "Zoom out", () => this.zoom(1 / 1.4)),
      button("+", "Zoom in", () => this.zoom(1.4)),
      fit,
    );
    this.frame.append(this.canvas, bar);
  }

  start() {
    this.cy = cytoscape({
      container: this.canvas,
      style: this.style(),
      minZoom: 0.03,
      maxZoom: 3,
      autounselectify: true,
      autoungrabify: true,
      boxSelectionEnabled: false,
    });
    this.listen();
  }

  listen() {
    const { cy } = this;
    const open = ({ target, originalEvent: event }) => {
      const { url } = this.byId.get(target.id());
      if (event?.ctrlKey || event?.metaKey) window.open(url);
      else location.assign(url);
    };
    const point = (node, isOver) => {
      node.closedNeighborhood().toggleClass("near", isOver);
      this.canvas.style.cursor = isOver ? "pointer" : "";
      this.caption.textContent = isOver ? this.byId.get(node.id()).title : this.summary;
    };
    cy.on("tap", "node", open);
    cy.on("mouseover mouseout", "node", ({ target, type }) => point(target, type === "mouseover"));
    // From too far away to read, a box is just its colour.
    cy.on("zoom", () => cy.nodes().toggleClass("far", cy.zoom() < 0.25));
    // Cytoscape reports a resize for any change to the canvas's style, such as its cursor.
    cy.on("resize", () => {
      if (this.canvas.clientWidth && this.size !== this.fittedSize) this.showFirstView();
    });
    // The wheel scrolls the page, as it does elsewhere. With Ctrl, or as a pinch, it zooms.
    const keepWheel = (event) => event.ctrlKey || event.metaKey || event.stopPropagation();
    this.frame.addEventListener("wheel", keepWheel, { capture: true, passive: true });
    this.listenToFingers();
    const restyle = () => cy.style(this.style());
    new MutationObserver(restyle).observe(document.body, { attributeFilter: ["data-theme"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
  }

  /**
   * One finger scrolls the page, and two move and zoom the graph. A tap arrives as a click.
   * Cytoscape sees no touches, since it takes two fingers close together for a right click.
   */
  listenToFingers() {
    let last;
    const onTouch = (event) => {
      event.stopPropagation();
      const now = event.touches.length === 2 ? this.pinchOf(event.touches) : undefined;
      if (now && event.cancelable) event.preventDefault();
      if (now && last) {
        this.cy.panBy({ x: now.x - last.x, y: now.y - last.y });
        const level = (this.cy.zoom() * now.distance) / last.distance;
        this.cy.zoom({ level, renderedPosition: { x: now.x, y: now.y } });
      }
      last = now;
    };
    for (const type of ["touchstart", "touchmove", "touchend", "touchcancel"]) {
      this.frame.addEventListener(type, onTouch, { capture: true, passive: false });
    }
  }

  /** The point between two fingers, on the canvas, and how far apart they are. */
  pinchOf([first, second]) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return {
      x: (first.clientX + second.clientX) / 2 - left,
      y: (first.clientY + second.clientY) / 2 - top,
      distance: Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY) || 1,
    };
  }

  /** A canvas knows no CSS variables, so the theme's colours are read off the frame. */
  style() {
    const { color, backgroundColor, fontFamily } = getComputedStyle(this.frame);
    const line = "#8b93a1";
    const text = { color, "font-family": fontFamily.replace(/["']/g, "") };
    const rules = {
      node: {
        ...text,
        label: "data(label)",
        shape: "round-rectangle",
        width: 146,
        height: 54,
        "background-color": "data(colour)",
        "background-opacity": 0.16,
        "border-color": "data(colour)",
        "border-width": 1.5,
        "font-size": 13,
        "line-height": 1.1,
        "min-zoomed-font-size": 4,
        "text-valign": "center",
        "text-wrap": "wrap",
        "text-max-width": 138,
      },
      "node[?aside]": { "background-opacity": 0.04, "border-opacity": 0.6 },
      "node[?retired]": { "background-opacity": 0, "border-style": "dashed", "text-opacity": 0.7 },
      "node.far[!retired]": { "background-opacity": 0.75 },
      "node.near": { "border-width": 3, "border-opacity": 1, "text-opacity": 1 },
      edge: {
        ...text,
        "font-size": 13,
        "text-background-color": backgroundColor,
        "text-background-opacity": 1,
        width: 1.5,
        "curve-style": "bezier",
        "line-color": line,
        "target-arrow-color": line,
        "target-arrow-shape": "triangle",
      },
      "edge.near[!namedAt]": { label: "data(label)" },
      'edge[namedAt = "source"]': { "source-label": "data(label)", "source-text-offset": 22 },
      'edge[namedAt = "target"]': { "target-label": "data(label)", "target-text-offset": 22 },
    };
    return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
  }

  /** Draw the first of these memories, with their neighbours, as many as can be read at once. */
  show(memories, { isRanked = false, view } = {}) {
    this.request = { memories, isRanked, view };
    this.frame.ariaBusy = "true";
    this.drawIfWanted();
  }

  drawIfWanted() {
    if (!this.request || !this.isNear || !this.canvas.clientWidth) return;
    const { memories, isRanked, view } = this.request;
    this.request = undefined;
    this.isRanked = isRanked;
    this.wanted = new Set(memories.map((memory) => memory.id));
    if (!this.cy) this.start();
    else if (this.size !== this.fittedSize) this.cy.resize();
    const room = (this.canvas.clientWidth * this.canvas.clientHeight) / 15000;
    this.draw(view?.limit ?? Math.max(8, Math.round(room / 2) * 2));
    if (view?.size === this.size) this.cy.viewport(view);
    this.frame.ariaBusy = "false";
  }

  draw(limit) {
    this.limit = Math.min(limit, MemoryGraph.MOST);
    const ids = this.choose();
    const nodes = [...ids].map((id) => {
      const { title, colour, standing } = this.byId.get(id);
      const label = MemoryGraph.label(standing === "current" ? title : `(${standing}) ${title}`);
      return { id, label, colour, retired: standing !== "current", aside: !this.wanted.has(id) };
    });
    const edges = [...ids].flatMap((source) =>
      this.byId
        .get(source)
        .links.filter(([, target]) => ids.has(target) && target !== source)
        .map(([label, target]) => ({ source, target, label })),
    );
    this.cy.elements().remove();
    this.cy.add([...nodes, ...edges].map((data) => ({ data })));
    if (ids.size) memoryLayout(this.cy, { isNarrow: this.isOnPhone });
    if (this.isOnPhone || matchMedia("(hover: none)").matches) this.nameLinks();
    this.showFirstView();
    const drawn = nodes.filter((node) => !node.aside).length;
    const part = drawn === this.wanted.size ? "" : `${drawn} of ${this.wanted.size.toLocaleString("en")} drawn. `;
    const hint = matchMedia("(pointer: coarse)").matches ? "Two fingers move it." : "Click a memory to open it.";
    this.caption.textContent = this.summary = part + hint;
    const isDrawn = (id) => [id, ...this.neighbours.get(id)].every((other) => ids.has(other));
    this.more.hidden = this.limit === MemoryGraph.MOST || [...this.wanted].every(isDrawn);
  }

  /** Where nothing can be pointed at, name each link in the free space above its lower box. */
  nameLinks() {
    for (const edge of this.cy.edges()) {
      edge.data("namedAt", edge.source().position("y") > edge.target().position("y") ? "source" : "target");
    }
  }

  /** Follow links from each wanted memory, through other wanted ones and one step beyond them. */
  choose() {
    const chosen = new Set();
    // Unless the order is a ranking, linked memories come first: they are what a graph is for.
    const linked = [...this.wanted].filter((id) => !this.isRanked && this.neighbours.get(id).size);
    for (const start of [...linked, ...this.wanted]) {
      if (chosen.size === this.limit) break;
      if (chosen.has(start)) continue;
      const group = new Set([start]);
      for (const id of group) {
        if (group.size > this.limit) break;
        if (this.wanted.has(id)) this.neighbours.get(id).forEach((other) => group.add(other));
      }
      const room = this.limit - chosen.size;
      // A group is cut only if it would otherwise leave most of the graph empty.
      if (group.size > room && room < this.limit / 2) continue;
      [...group].slice(0, room).forEach((id) => chosen.add(id));
    }
    return chosen;
  }

  /** Shorten a title, and let it wrap where it has no spaces, as in Japanese. */
  static label(title) {
    const width = (letter) => (letter > "\u2e7f" ? 2 : 1);
    let [label, used, run] = ["", 0, 0];
    for (const letter of title.replace(/\s+/g, " ")) {
      if ((used += width(letter)) > 50) return `${label.replace(/ \S{0,9}$/, "")}…`;
      run = letter === " " ? 0 : run + width(letter);
      if (run > 19) [label, run] = [`${label}\n`, width(letter)];
      label += letter;
    }
    return label;
  }

  zoom(factor) {
    const renderedPosition = { x: this.cy.width() / 2, y: this.cy.height() / 2 };
    this.cy.zoom({ level: this.cy.zoom() * factor, renderedPosition });
  }

  /** Fit the graph or, where that is too small for a phone, show its top at a readable size. */
  showFirstView() {
    const { cy } = this;
    const zoom = MemoryGraph.READABLE_ZOOM;
    this.fit();
    if (!this.isOnPhone || cy.zoom() >= zoom) return;
    const { x1, y1, w, h } = cy.nodes().boundingBox();
    const margin = (room, size) => Math.max((room - size * zoom) / 2, 12);
    const pan = { x: margin(cy.width(), w) - x1 * zoom, y: margin(cy.height(), h) - y1 * zoom };
    cy.viewport({ zoom, pan });
  }

  fit() {
    this.fittedSize = this.size;
    this.cy.fit(16);
    if (this.cy.zoom() > 1.1) this.cy.zoom(1.1).center();
  }
}

document.querySelectorAll(".memory-graph[data-flow]").forEach((frame, number) => {
  const memories = JSON.parse(frame.dataset.flow);
  frame.parentElement.classList.toggle("is-small", memories.length <= 6);
  const graph = new MemoryGraph(frame, memories);
  graph.show(memories, { view: memoryPlace.saved(`graph ${number}`) });
  memoryPlace.keep(`graph ${number}`, () => graph.view);
});
