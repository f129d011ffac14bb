// The list of results on the front page.
"use strict";

class MemoryResults {
  static PAGE = 20;

  /** `onTag` is called with a tag that is clicked, and `onLeave` for Up on the first result. */
  constructor(element, { onTag, onLeave }) {
    this.element = element;
    this.list = element.querySelector(".memory-hits");
    this.more = element.querySelector(".memory-more");
    this.onTag = onTag;
    this.more.onclick = () => {
      const listed = this.titles.length;
      this.extend(listed + MemoryResults.PAGE);
      this.titles[listed].focus();
    };
    this.list.addEventListener("keydown", (event) => this.move(event, onLeave));
  }

  get titles() {
    return [...this.list.querySelectorAll("a.memory-title")];
  }

  /** What `show` needs to put the list back as it is now. */
  get place() {
    const { titles } = this;
    const focused = titles.indexOf(document.activeElement);
    return { listed: titles.length, top: this.element.scrollTop, focused };
  }

  /** Each hit is {memory, via}. `isMatch` tells the words to highlight. */
  show(hits, isMatch, place) {
    this.hits = hits;
    this.isMatch = isMatch;
    this.list.replaceChildren();
    this.extend(Math.max(place?.listed ?? 0, MemoryResults.PAGE));
    if (place) this.titles[place.focused]?.focus({ preventScroll: true });
    this.element.scrollTop = place?.top ?? 0;
  }

  extend(count) {
    const added = this.hits.slice(this.list.childElementCount, count);
    this.list.append(...added.map((hit) => this.result(hit)));
    this.more.hidden = count >= this.hits.length;
  }

  move(event, onLeave) {
    const { titles } = this;
    const at = titles.indexOf(event.target);
    if (at < 0 || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "ArrowDown") (titles[at + 1] ?? this.more).focus();
    else if (at > 0) titles[at - 1].focus();
    else onLeave();
  }

  /** A text's words at odd places, and what stands between them at even ones. */
  static pieces(text) {
    return text.split(/([\p{L}\p{N}\p{M}]+)/u);
  }

  marked(text) {
    if (!this.isMatch) return [text];
    return MemoryResults.pieces(text).map((piece, at) =>
      at % 2 && this.isMatch(piece) ? memoryElement("mark", {}, piece) : piece,
    );
  }

  /** The start of a body or, in a long one, the passage where a word of the question stands. */
  passage(text) {
    const pieces = this.isMatch && text.length > 140 ? MemoryResults.pieces(text) : [];
    const first = pieces.findIndex((piece, at) => at % 2 && this.isMatch(piece));
    const offset = first < 0 ? 0 : pieces.slice(0, first).join("").length;
    if (offset < 90) return text.slice(0, 240);
    return `…${pieces.slice(Math.max(first - 8, 0)).join("").slice(0, 240)}`;
  }

  result({ memory, via }) {
    const mark = (word) => memoryElement("span", { className: "memory-mark", dataset: { mark: word } }, word);
    // The Tags menu offers the same to the keyboard, without a stop at each result.
    const tag = (name) =>
      memoryButton({ className: "memory-tag", tabIndex: -1, onclick: () => this.onTag(name) }, name);
    const related = (words, other) =>
      memoryElement(
        "p",
        { className: "memory-successor" },
        `${words} `,
        memoryElement("a", { href: other.url }, other.title),
        ...(other.standing === "current" ? [] : [" ", mark(other.standing)]),
      );
    const element = memoryElement(
      "article",
      { className: "memory-hit", dataset: { id: memory.id } },
      memoryElement(
        "div",
        { className: "memory-meta" },
        memoryElement("span", { className: "memory-type" }, memory.label),
        ...memory.marks.map(mark),
        memoryElement("time", {}, memory.date),
      ),
      memoryElement("a", { className: "memory-title", href: memory.url }, ...this.marked(memory.title)),
      memoryElement("p", { className: "memory-summary" }, ...this.marked(this.passage(memory.text))),
      memory.when && memoryElement("p", { className: "memory-when" }, "Needed when: ", ...this.marked(memory.when)),
      ...memory.successors.map((successor) => related("Superseded by", successor)),
      ...memory.latestSuccessors.map((latest) => related("The current one is", latest)),
      via ? related("Supersedes the match", via) : "",
      memoryElement("div", { className: "memory-tags" }, ...memory.tags.map(tag)),
    );
    return memoryColoured(element, memory.colour);
  }
}
