// What a reader had scrolled to, paged to or zoomed in on, kept for each step of the history.
// Browsers keep a page alive for Back only sometimes, and never across a rebuild.
"use strict";

const memoryPlace = (() => {
  const keepers = new Map();
  const newStep = () => ({ step: `memory-${Date.now()}-${Math.random()}` });
  let step;

  function arrive() {
    if (!history.state?.step) history.replaceState(newStep(), "");
    step = history.state.step;
  }

  function save() {
    const values = Object.fromEntries([...keepers].map(([name, read]) => [name, read()]));
    try {
      sessionStorage.setItem(step, JSON.stringify(values));
    } catch {
      // Where storage is blocked or full, Back still gives the same page and filters.
    }
  }

  arrive();
  addEventListener("pagehide", save);
  addEventListener("popstate", () => {
    save();
    arrive();
  });

  return {
    /** Save what `read` returns whenever the reader leaves this step. */
    keep: (name, read) => keepers.set(name, read),

    /** What was saved under a name when the reader last left this step, if anything. */
    saved(name) {
      try {
        return JSON.parse(sessionStorage.getItem(step))?.[name];
      } catch {
        return undefined;
      }
    },

    /** Add a step to the history. */
    push(url) {
      save();
      history.pushState(newStep(), "", url);
      arrive();
    },
  };
})();
