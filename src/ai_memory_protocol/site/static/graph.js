// The interactive graph, for the front page and for each needflow.
"use strict";

class MemoryGraph {
  static MOST = 400;

  /** Each memory is {id, title, status, colour, url, links: [[label, id]]}. */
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
    this.listen();
  }

  build() {
    const button = (text, ariaLabel, onclick) =>
      memoryElement("button", { type: "button", ariaLabel, title: ariaLabel, onclick }, text);
    this.canvas = memoryElement("div", { className: "memory-canvas", role: "img" });
    this.canvas.ariaLabel = "A graph of memories and their links";
    this.caption = memoryElement("span", {});
    this.more = button("More", "Draw more memories", () => this.draw(this.limit * 2));
    const bar = memoryElement(
      "div",
      { className: "memory-graph-bar" },
      this.caption,
      this.more,
      button("−", "Zoom out", () => this.zoom(1 / 1.4)),
      button("+", "Zoom in", () => this.zoom(1.4)),
      button("Fit", "Fit the graph to its frame", () => this.fit()),
    );
    this.frame.append(this.canvas, bar);
    this.cy = cytoscape({
      container: this.canvas,
      style: this.style(),
      minZoom: 0.03,
      maxZoom: 3,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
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
    cy.on("resize", () => this.fit());
    // The wheel scrolls the page, as it does elsewhere. With Ctrl, or as a pinch, it zooms.
    const keepFromGraph = (event) => event.ctrlKey || event.metaKey || event.stopPropagation();
    this.frame.addEventListener("wheel", keepFromGraph, { capture: true, passive: true });
    const restyle = () => cy.style(this.style());
    new MutationObserver(restyle).observe(document.body, { attributeFilter: ["data-theme"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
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
      "node[?deprecated]": { "background-opacity": 0, "border-style": "dashed", "text-opacity": 0.7 },
      "node.far[!deprecated]": { "background-opacity": 0.75 },
      "node.near": { "border-width": 3, "border-opacity": 1, "text-opacity": 1 },
      edge: {
        width: 1.5,
        "curve-style": "bezier",
        "line-color": line,
        "target-arrow-color": line,
        "target-arrow-shape": "triangle",
      },
      "edge.near": {
        ...text,
        label: "data(label)",
        "font-size": 11,
        "text-background-color": backgroundColor,
        "text-background-opacity": 1,
      },
    };
    return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
  }

  /** Draw the first of these memories, with their neighbours, as many as can be read at once. */
  show(memories, isRanked = false) {
    this.isRanked = isRanked;
    this.wanted = new Set(memories.map((memory) => memory.id));
    const room = (this.canvas.clientWidth * this.canvas.clientHeight) / 15000;
    this.draw(Math.max(8, Math.round(room / 2) * 2));
  }

  draw(limit) {
    this.limit = Math.min(limit, MemoryGraph.MOST);
    const ids = this.choose();
    const nodes = [...ids].map((id) => {
      const { title, colour, status } = this.byId.get(id);
      const label = MemoryGraph.label(title);
      return { id, label, colour, deprecated: status === "deprecated", aside: !this.wanted.has(id) };
    });
    const edges = [...ids].flatMap((source) =>
      this.byId
        .get(source)
        .links.filter(([, target]) => ids.has(target) && target !== source)
        .map(([label, target]) => ({ source, target, label })),
    );
    this.cy.elements().remove();
    this.cy.add([...nodes, ...edges].map((data) => ({ data })));
    if (ids.size) memoryLayout(this.cy);
    this.fit();
    const drawn = nodes.filter((node) => !node.aside).length;
    const part = drawn === this.wanted.size ? "" : `${drawn} of ${this.wanted.size.toLocaleString("en")} drawn. `;
    this.caption.textContent = this.summary = `${part}Click a memory to open it.`;
    const isDrawn = (id) => [id, ...this.neighbours.get(id)].every((other) => ids.has(other));
    this.more.hidden = this.limit === MemoryGraph.MOST || [...this.wanted].every(isDrawn);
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

  fit() {
    this.cy.fit(16);
    if (this.cy.zoom() > 1.1) this.cy.zoom(1.1).center();
  }
}

document.addEventListener("DOMContentLoaded", () => {
  for (const frame of document.querySelectorAll(".memory-graph[data-flow]")) {
    const memories = JSON.parse(frame.dataset.flow);
    frame.classList.toggle("is-small", memories.length <= 4);
    const graph = new MemoryGraph(frame, memories);
    graph.show(memories);
  }
});
