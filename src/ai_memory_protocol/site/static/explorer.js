// The front page. The address holds the question and the filters, so a view can be linked to.
"use strict";

(() => {
  const TYPING_PAUSE_MS = 150;
  const explorer = document.querySelector(".memory-explorer");
  const part = (name) => explorer.querySelector(`.memory-${name}`);
  const controls = part("controls").elements;
  const types = new Map(window.memoryData.types.map((type) => [type.name, type]));
  const memories = readMemories(window.memoryData);
  const recall = new MemoryRecall(memories, window.memoryIndex);
  const filters = new MemoryFilters(explorer, [...types.values()], toggle);
  const results = new MemoryResults(part("results"), {
    onTag: (tag) => {
      toggle("tags", tag);
      controls.tags.focus();
    },
    onLeave: () => controls.q.focus(),
  });
  let state, graph, pendingDraw;
  // The keys of one question make one step of the history.
  let isTyping = false;

  function readMemories({ columns, rows }) {
    const all = rows.map((row, number) => {
      const memory = { number };
      columns.forEach((column, at) => (memory[column] = row[at]));
      const { label, colour } = types.get(memory.type);
      return Object.assign(memory, { label, colour, url: explorer.dataset.top + memory.url });
    });
    for (const memory of all) {
      memory.successors = memory.successors.map((number) => all[number]);
      memory.linked = memory.links.map(([, number]) => number);
      memory.links = memory.links.map(([label, number]) => [label, all[number].id]);
    }
    return all;
  }

  function readAddress() {
    const address = new URLSearchParams(location.search);
    const status = address.get("status") ?? "";
    state = {
      q: address.get("q") ?? "",
      status: status === "current" ? "" : status,
      view: address.get("view") ?? "",
      types: address.getAll("type").filter((type) => types.has(type)),
      tags: address.getAll("tag").map((tag) => tag.toLowerCase()),
    };
    if (![...controls.status.options].some((option) => option.value === state.status)) {
      controls.status.append(new Option(state.status, state.status));
    }
    controls.q.value = state.q;
    controls.status.value = state.status;
    isTyping = false;
  }

  function change(changes, { typed = false } = {}) {
    Object.assign(state, changes);
    const pairs = [
      ...["q", "status", "view"].map((name) => [name, state[name]]),
      ...state.types.map((type) => ["type", type]),
      ...state.tags.map((tag) => ["tag", tag]),
    ];
    const url = new URL(location);
    url.search = new URLSearchParams(pairs.filter(([, value]) => value));
    if (typed && isTyping) history.replaceState(history.state, "", url);
    else memoryPlace.push(url);
    isTyping = typed;
    update({ pause: typed ? TYPING_PAUSE_MS : 0 });
  }

  function toggle(name, value) {
    const others = state[name].filter((item) => item !== value);
    change({ [name]: state[name].includes(value) ? others : [...others, value] });
  }

  /** The answer to the question, among the memories of any type that have the standing and tags. */
  function find(status) {
    const hasStatus = (memory) =>
      status === "any" || memory.standing === (status || "current") || memory.status === status;
    const hasTags = (memory) => state.tags.every((tag) => memory.tags.includes(tag));
    const passes = (memory) => hasStatus(memory) && hasTags(memory);
    if (!state.q.trim()) return { hits: memories.filter(passes).map((memory) => ({ memory })) };
    return recall.find(state.q, { isAllowed: status ? passes : hasTags, currentOnly: !status });
  }

  function hasType({ memory }) {
    return !state.types.length || state.types.includes(memory.type);
  }

  function summary(hits, isWeak) {
    const count = hits.length.toLocaleString("en");
    if (hits.length && isWeak) return "No memory matches well. These are the nearest.";
    if (hits.length) return `${count} of ${memories.length.toLocaleString("en")} memories`;
    const isElsewhere = !state.status && find("any").hits.some(hasType);
    return isElsewhere ? "No current memory matches. Try “Any standing”." : "No memory matches.";
  }

  function update({ pause = 0, isReturn = false }) {
    const answer = find(state.status);
    const hits = answer.hits.filter(hasType);
    const found = hits.map((hit) => hit.memory);
    filters.show(state, found, answer.hits.map((hit) => hit.memory));
    part("count").textContent = summary(hits, answer.isWeak);
    part("panes").hidden = part("switch").hidden = !hits.length;
    part("panes").dataset.view = state.view;
    for (const button of part("switch").children) {
      button.ariaPressed = String(button.value === state.view);
    }
    results.show(hits, answer.isMatch, isReturn ? memoryPlace.saved("results") : undefined);
    const view = isReturn ? memoryPlace.saved("graph") : undefined;
    part("graph").ariaBusy = "true";
    clearTimeout(pendingDraw);
    pendingDraw = setTimeout(() => {
      graph ??= new MemoryGraph(part("graph"), memories);
      graph.show(found, { isRanked: Boolean(state.q.trim()), view });
    }, pause);
  }

  function goToResults(event) {
    event.preventDefault();
    isTyping = false;
    results.titles[0]?.focus();
  }

  const words = new Set(memories.flatMap((memory) => [memory.standing, memory.status]));
  for (const word of [...words].filter((word) => word && word !== "current").sort()) {
    controls.status.append(new Option(word[0].toUpperCase() + word.slice(1), word));
  }
  controls.q.oninput = () => change({ q: controls.q.value }, { typed: true });
  controls.q.onkeydown = (event) => {
    if (["Enter", "ArrowDown"].includes(event.key) && !event.isComposing) goToResults(event);
  };
  controls.status.onchange = () => change({ status: controls.status.value });
  part("controls").onsubmit = goToResults;
  for (const button of part("switch").children) button.onclick = () => change({ view: button.value });
  memoryPlace.keep("results", () => results.place);
  memoryPlace.keep("graph", () => graph?.view);
  addEventListener("popstate", () => {
    readAddress();
    update({ isReturn: true });
    scrollTo({ top: memoryPlace.saved("scroll") ?? scrollY, behavior: "instant" });
  });

  readAddress();
  update({ isReturn: true });
  // On a phone this would cover the results with the keyboard.
  const hasKeyboard = matchMedia("(pointer: fine)").matches;
  if (hasKeyboard && document.activeElement === document.body && !location.hash) {
    controls.q.focus({ preventScroll: true });
  }
})();
