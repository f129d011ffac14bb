// The front page's filters for types and tags. Using one never takes the focus away.
"use strict";

class MemoryFilters {
  static MOST_TAGS = 100;

  /** `onToggle` is called with "types" or "tags", and the value. */
  constructor(explorer, types, onToggle) {
    const { tags: opener, tagFilter } = explorer.querySelector("form").elements;
    Object.assign(this, { opener, tagFilter, onToggle });
    this.chips = new MemoryToolbar(explorer.querySelector(".memory-chips"), "button");
    this.options = new MemoryToolbar(explorer.querySelector(".memory-tag-options"), "button");
    this.panel = explorer.querySelector("#memory-tag-panel");
    this.typeChips = types.map(({ name, label, colour }) => {
      const text = memoryElement("span", { className: "memory-link" }, label);
      const onclick = () => onToggle("types", name);
      const chip = memoryButton({ value: name, onclick }, text, " ", memoryElement("small", {}));
      return memoryColoured(chip, colour);
    });
    this.removableChips = [];
    this.chips.element.append(...this.typeChips);
    this.listenToMenu(this.panel.parentElement);
  }

  static counts(values) {
    const counts = new Map();
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
    return counts;
  }

  /** `found` passes every filter. The chips count `ofAnyType`, which passes all but the type's. */
  show(state, found, ofAnyType) {
    this.chosen = state.tags;
    this.found = found;
    const byType = MemoryFilters.counts(ofAnyType?.map((memory) => memory.type) ?? []);
    for (const chip of this.typeChips) {
      chip.ariaPressed = String(state.types.includes(chip.value));
      chip.querySelector("small").textContent = ofAnyType ? (byType.get(chip.value) ?? 0).toLocaleString("en") : "";
    }
    if (this.removableChips.includes(document.activeElement)) this.opener.focus();
    this.removableChips.forEach((chip) => chip.remove());
    const unknownTypes = state.types.filter((type) => !this.typeChips.some((chip) => chip.value === type));
    this.removableChips = [
      ...unknownTypes.map((type) => this.removableChip("types", type)),
      ...state.tags.map((tag) => this.removableChip("tags", tag)),
    ];
    this.chips.element.append(...this.removableChips);
    this.chips.refresh();
    // On a phone the chips scroll sideways, and those in use stand first.
    this.chips.element.scrollLeft = 0;
  }

  removableChip(filter, value) {
    const onclick = () => this.onToggle(filter, value);
    return memoryButton({ className: "is-tag", ariaLabel: `Remove ${value}`, onclick }, `${value} ×`);
  }

  listenToMenu(menu) {
    this.opener.onclick = () => (this.panel.hidden ? this.open() : this.close());
    this.tagFilter.oninput = () => this.offerTags();
    menu.addEventListener("keydown", (event) => {
      const [first] = this.options.controls;
      if (event.key === "Escape") this.close();
      else if (event.key === "ArrowDown" && event.target === this.opener) this.open();
      else if (event.key === "ArrowDown" && event.target === this.tagFilter) first?.focus();
      else if (event.key === "Enter" && event.target === this.tagFilter) first?.click();
      else return;
      event.preventDefault();
    });
    for (const type of ["pointerdown", "focusin"]) {
      document.addEventListener(type, ({ target }) => {
        if (!menu.contains(target)) this.setOpen(false);
      });
    }
  }

  setOpen(isOpen) {
    this.panel.hidden = !isOpen;
    this.opener.ariaExpanded = String(isOpen);
  }

  open() {
    this.tagFilter.value = "";
    this.offerTags();
    this.setOpen(true);
    this.tagFilter.focus();
  }

  close() {
    this.opener.focus();
    this.setOpen(false);
  }

  offerTags() {
    const byTag = MemoryFilters.counts(this.found.flatMap((memory) => memory.tags));
    const wanted = this.tagFilter.value.trim().toLowerCase();
    const tags = [...byTag.keys()].filter((tag) => tag.includes(wanted) && !this.chosen.includes(tag));
    // Enter takes the first, so that is the tag itself, or else one that begins so.
    const closeness = (tag) => {
      const names = [tag, tag.slice(tag.indexOf(":") + 1)];
      if (names.includes(wanted)) return tag === wanted ? 3 : 2;
      return names.some((name) => name.startsWith(wanted)) ? 1 : 0;
    };
    const buttons = tags
      .sort()
      .sort((a, b) => closeness(b) - closeness(a))
      .slice(0, MemoryFilters.MOST_TAGS)
      .map((tag) => {
        const onclick = () => {
          this.close();
          this.onToggle("tags", tag);
        };
        const count = memoryElement("small", {}, byTag.get(tag).toLocaleString("en"));
        return memoryButton({ onclick }, memoryElement("span", {}, tag), " ", count);
      });
    const left = tags.length - buttons.length;
    const note = left ? `Type to narrow down ${left} more.` : "No further tag.";
    this.options.element.replaceChildren(...buttons);
    if (left || !tags.length) this.options.element.append(memoryElement("p", {}, note));
    this.options.refresh();
  }
}
