// The front page. The address holds the question and the filters, so a view can be linked to.
"use strict";

(() => {
  const TYPING_PAUSE_MS = 150;
  const ENDED = ["superseded", "deprecated", "resolved", "expired"];
  const explorer = document.querySelector(".memory-explorer");
  const part = (name) => explorer.querySelector(`.memory-${name}`);
  const controls = part("controls").elements;
  const types = new Map(window.memoryData.types.map((type) => [type.name, type]));
  const memories = readMemories(window.memoryData);
  const allTags = new Set(memories.flatMap((memory) => memory.tags));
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
      memory.latestSuccessors = memory.latestSuccessors.map((number) => all[number]);
      memory.links = memory.links.map(([label, number]) => [label, all[number].id]);
    }
    return all;
  }

  /** A type goes by its name or its label, singular or plural, in any letter case. */
  function typeNamed(word) {
    const wanted = word.trim().toLowerCase();
    if (types.has(wanted)) return wanted;
    const label = wanted.replaceAll("_", " ");
    return [...types.values()].find((type) => type.otherNames.includes(label))?.name ?? word;
  }

  /** A tag with no prefix stands for that tag with any prefix, unless it is a tag itself. */
  function tagsMeant(given) {
    const wanted = given.replace(/^#+/, "");
    const exact = [given, wanted].filter((tag) => allTags.has(tag));
    return exact.length ? exact : [...allTags].filter((tag) => tag.slice(tag.indexOf(":") + 1) === wanted);
  }

  function readAddress() {
    const address = new URLSearchParams(location.search);
    const status = address.get("status")?.toLowerCase() ?? "";
    state = {
      q: address.get("q") ?? "",
      status: status === "current" ? "" : status,
      view: address.get("view") ?? "",
      types: [...new Set(address.getAll("type").filter(Boolean).map(typeNamed))],
      tags: address.getAll("tag").filter(Boolean).map((tag) => tag.toLowerCase()),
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

  /** A status such as "draft" selects among the current memories. */
  function hasStanding(memory, wanted) {
    if (wanted === "any") return true;
    if (ENDED.includes(wanted)) return memory.standings.includes(wanted);
    return memory.standing === "current" && (!wanted || memory.status === wanted);
  }

  /** Answer a question among the memories that pass the filters. */
  function find({ q, status, types, tags }) {
    const alternatives = tags.map(tagsMeant);
    const hasTypeAndTags = (memory) =>
      (!types.length || types.includes(memory.type)) &&
      alternatives.every((meant) => meant.some((tag) => memory.tags.includes(tag)));
    const passes = (memory) => hasStanding(memory, status) && hasTypeAndTags(memory);
    if (!q.trim()) return { hits: memories.filter(passes).map((memory) => ({ memory })) };
    return recall.find(q, { isAllowed: status ? passes : hasTypeAndTags, currentOnly: !status });
  }

  function summary({ hits, isWeak }) {
    if (!hits.length) return whyEmpty();
    if (isWeak) return "No memory matches well. These are the nearest.";
    return `${hits.length.toLocaleString("en")} of ${memories.length.toLocaleString("en")} memories`;
  }

  /** Name the filter without which there would be results. */
  function whyEmpty() {
    const hasHitsWith = (changes) => find({ ...state, ...changes }).hits.length > 0;
    if (!state.status && hasHitsWith({ status: "any" })) return "No current memory matches. Try “Any standing”.";
    const inUse = state.tags.map((tag) => ({
      name: `the tag ${tag}`,
      without: { tags: state.tags.filter((other) => other !== tag) },
    }));
    if (state.types.length) {
      const labels = state.types.map((type) => types.get(type)?.label ?? type);
      inUse.unshift({ name: `the type ${labels.join(" or ")}`, without: { types: [] } });
    }
    if (state.status && state.status !== "any") {
      inUse.push({ name: `the standing ${controls.status.selectedOptions[0].text}`, without: { status: "any" } });
    }
    const culprit = inUse.find((filter) => hasHitsWith(filter.without));
    if (culprit) return `No memory matches with ${culprit.name}. Some do without it.`;
    if (inUse.length && hasHitsWith({ status: "any", types: [], tags: [] })) {
      return `No memory matches with ${inUse.map((filter) => filter.name).join(" and ")}. Some do with no filter.`;
    }
    return "No memory matches.";
  }

  function update({ pause = 0, isReturn = false }) {
    const answer = find(state);
    const { hits } = answer;
    const found = hits.map((hit) => hit.memory);
    // A question is ranked anew within a type, so there counts by type would not add up.
    const ofAnyType = state.q.trim() ? undefined : find({ ...state, types: [] }).hits.map((hit) => hit.memory);
    filters.show(state, found, ofAnyType);
    part("count").textContent = summary(answer);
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

  function offer(label, words) {
    const options = words.map((word) => new Option(word[0].toUpperCase() + word.slice(1), word));
    if (options.length) controls.status.append(memoryElement("optgroup", { label }, ...options));
  }

  const current = memories.filter((memory) => memory.standing === "current");
  const statuses = [...new Set(current.map((memory) => memory.status))].sort();
  offer("No longer current", ENDED.filter((word) => memories.some((memory) => memory.standings.includes(word))));
  offer("Current, by status", statuses.filter((word) => word && ![...ENDED, "any", "current"].includes(word)));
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
