// A group of controls that is one stop for Tab, and in which the arrow keys move.
"use strict";

class MemoryToolbar {
  /** `selector` picks the controls within `element`. */
  constructor(element, selector) {
    this.element = element;
    this.selector = selector;
    element.addEventListener("keydown", (event) => this.move(event));
    element.addEventListener("focusin", () => this.refresh());
  }

  get controls() {
    return [...this.element.querySelectorAll(this.selector)];
  }

  /** Call this after the controls have changed. */
  refresh() {
    const { controls } = this;
    const stop = controls.find((control) => control === document.activeElement) ?? controls[0];
    for (const control of controls) control.tabIndex = control === stop ? 0 : -1;
  }

  move(event) {
    const { controls } = this;
    const at = controls.indexOf(event.target);
    if (at < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    const [previous, next] = [controls[at - 1], controls[at + 1]];
    const targets = {
      ArrowLeft: previous,
      ArrowUp: previous,
      ArrowRight: next,
      ArrowDown: next,
      Home: controls[0],
      End: controls.at(-1),
    };
    if (!(event.key in targets)) return;
    event.preventDefault();
    targets[event.key]?.focus();
  }
}
