// The front page. The address holds its whole state, so a view can be linked to and returned to.
"use strict";

(() => {
  const PAGE = 40;
  const TYPING_PAUSE_MS = 150;
  const { types, memories } = window.memoryData;
  const part = (name) => document.querySelector(`.memory-explorer .memory-${name}`);
  const controls = part("controls").elements;
  const labels = new Map(types.map((type) => [type.name, type.label]));
  const search = new MemorySearch(memories);
  const graph = new MemoryGraph(part("graph"), memories);
  const address = new URLSearchParams(location.search);
  const state = {
    q: address.get("q") ?? "",
    status: address.get("status") ?? "",
    types: address.getAll("type").filter((type) => labels.has(type)),
    tags: address.getAll("tag"),
  };
  let found = [];
  let pendingDraw;

  const number = (count) => count.toLocaleString("en");
  const counts = (values) => values.reduce((map, v) => map.set(v, (map.get(v) ?? 0) + 1), new Map());
  const coloured = (element, colour) => (element.style.setProperty("--type", colour), element);

  function toggle(name, value) {
    const others = state[name].filter((item) => item !== value);
    state[name] = others.length < state[name].length ? others : [...others, value];
    update();
  }

  function marked(text) {
    const words = MemorySearch.words(state.q).map((word) => word.replace(/[^\w\s\x80-\uffff]/g, "\\$&"));
    if (!words.length) return [text];
    const pieces = text.split(new RegExp(`(${words.join("|")})`, "i"));
    return pieces.map((piece, n) => (n % 2 ? memoryElement("mark", {}, piece) : piece));
  }

  /** The start of a body or, in a long one, the passage where a word of the query stands. */
  function passage(memory) {
    const markdownMarks = /^#+ |^```.*|\*\*|`|\[\[|\]\]/gm;
    const body = memory.type === "note" ? memory.body.replace(markdownMarks, "") : memory.body;
    const places = MemorySearch.words(state.q).map((word) => body.toLowerCase().indexOf(word));
    const at = places.find((place) => place >= 0) ?? 0;
    return at > 90 ? `…${body.slice(at - 30, at + 210)}` : body.slice(0, 240);
  }

  function hit(memory) {
    const status = memoryElement("span", { className: "memory-status" }, memory.status);
    status.dataset.status = memory.status;
    const tags = memory.tags.map((tag) => {
      const onclick = () => toggle("tags", tag.toLowerCase());
      return memoryElement("button", { type: "button", className: "memory-tag", onclick }, tag);
    });
    const element = memoryElement(
      "article",
      { className: "memory-hit" },
      memoryElement(
        "div",
        { className: "memory-meta" },
        memoryElement("span", { className: "memory-type" }, labels.get(memory.type) ?? memory.type),
        memory.status && status,
        memoryElement("time", {}, memory.date.slice(0, 10)),
      ),
      memoryElement("a", { className: "memory-title", href: memory.url }, ...marked(memory.title)),
      memoryElement("p", {}, ...marked(passage(memory))),
      memoryElement("div", { className: "memory-tags" }, ...tags),
    );
    return coloured(element, memory.colour);
  }

  function listMore() {
    const listed = part("hits").childElementCount;
    part("hits").append(...found.slice(listed, listed + PAGE).map(hit));
    part("more").hidden = listed + PAGE >= found.length;
  }

  function showChips(ofAnyType) {
    const byType = counts(ofAnyType.map((memory) => memory.type));
    const chip = (name, value, ...content) => {
      const ariaPressed = String(state[name].includes(value));
      const onclick = () => toggle(name, value);
      return memoryElement("button", { type: "button", value, ariaPressed, onclick }, ...content);
    };
    const focused = part("chips").querySelector(":focus")?.value;
    const chips = [
      ...types.map(({ name, label, colour }) => {
        const count = memoryElement("small", {}, number(byType.get(name) ?? 0));
        const text = memoryElement("span", { className: "memory-link" }, label);
        return coloured(chip("types", name, text, " ", count), colour);
      }),
      ...state.tags.map((tag) => chip("tags", tag, `${tag} ×`)),
    ];
    part("chips").replaceChildren(...chips);
    chips.find((element) => element.value === focused)?.focus();
  }

  function offerTags() {
    const byTag = counts(found.flatMap((memory) => memory.tags.map((tag) => tag.toLowerCase())));
    const offered = [...byTag.keys()].filter((tag) => !state.tags.includes(tag)).sort();
    const options = offered.map((tag) => new Option(`${tag} (${number(byTag.get(tag))})`, tag));
    controls.tag.replaceChildren(controls.tag.options[0], ...options);
    controls.tag.value = "";
  }

  function summary() {
    if (!memories.length) return "There are no memories yet. Add the first with: memory add";
    if (found.length) return `${number(found.length)} of ${number(memories.length)} memories`;
    const elsewhere = !state.status && search.find({ ...state, status: "any" }).some(hasType);
    return elsewhere ? "No current memory matches. Try “Any status”." : "No memory matches.";
  }

  function remember() {
    const pairs = [
      ["q", state.q],
      ["status", state.status],
      ...state.types.map((type) => ["type", type]),
      ...state.tags.map((tag) => ["tag", tag]),
    ];
    const url = new URL(location);
    url.search = new URLSearchParams(pairs.filter(([, value]) => value));
    history.replaceState(null, "", url);
  }

  function hasType(memory) {
    return !state.types.length || state.types.includes(memory.type);
  }

  function update(pause = 0) {
    const ofAnyType = search.find(state);
    found = ofAnyType.filter(hasType);
    showChips(ofAnyType);
    offerTags();
    part("count").textContent = summary();
    part("panes").hidden = !found.length;
    part("hits").replaceChildren();
    part("results").scrollTop = 0;
    listMore();
    remember();
    clearTimeout(pendingDraw);
    part("graph").ariaBusy = "true";
    pendingDraw = setTimeout(() => {
      graph.cy.resize();
      graph.show(found, Boolean(state.q.trim()));
      part("graph").ariaBusy = "false";
    }, pause);
  }

  const statuses = new Set([...memories.map((memory) => memory.status), state.status]);
  const offered = [...statuses].filter((status) => status && status !== "any").sort();
  controls.status.append(...offered.map((status) => new Option(status, status)));
  controls.q.value = state.q;
  controls.status.value = state.status;
  controls.q.oninput = () => {
    state.q = controls.q.value;
    update(TYPING_PAUSE_MS);
  };
  controls.status.onchange = () => {
    state.status = controls.status.value;
    update();
  };
  controls.tag.onchange = () => toggle("tags", controls.tag.value);
  part("controls").onsubmit = (event) => event.preventDefault();
  part("more").onclick = listMore;
  update();
})();
