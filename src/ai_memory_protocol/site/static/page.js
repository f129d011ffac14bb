// What every page does: copying a command, and coming back to the same view.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
  const COPIED_MS = 1500;

  function addCopyButton(command) {
    const button = memoryButton({ className: "memory-copy", ariaLive: "polite" }, "Copy");
    button.onclick = async () => {
      try {
        await navigator.clipboard.writeText(command.textContent);
        button.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(command);
        button.textContent = "Selected";
      }
      setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
    };
    command.after(button);
  }

  /** Sphinx-Needs' tables page, sort and search, and forget it all when the page is left. */
  function keepTable(table, number) {
    const { page, pageSize, query, sortColumn, sortDirection } = table;
    const saved = memoryPlace.saved(`table ${number}`);
    const untouched = JSON.stringify({ page, pageSize, query, sortColumn, sortDirection });
    if (saved && JSON.stringify(saved) !== untouched) {
      Object.assign(table, saved);
      table.searchInput.value = saved.query;
      table.sizeSelect.value = saved.pageSize;
      table.update();
    }
    memoryPlace.keep(`table ${number}`, () => {
      const { page, pageSize, query, sortColumn, sortDirection } = table;
      return { page, pageSize, query, sortColumn, sortDirection };
    });
  }

  function keepOpen(details, number) {
    details.open = memoryPlace.saved(`details ${number}`) ?? details.open;
    memoryPlace.keep(`details ${number}`, () => details.open);
  }

  function keepScrolled(list, number) {
    list.scrollTop = memoryPlace.saved(`list ${number}`) ?? 0;
    memoryPlace.keep(`list ${number}`, () => list.scrollTop);
  }

  /** On a narrow screen, the cells of a table stand below each other with their headings. */
  function labelCells(table) {
    const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.trim());
    for (const row of table.tBodies[0].rows) {
      [...row.cells].forEach((cell, column) => (cell.dataset.heading = headings[column]));
    }
  }

  document.querySelectorAll(".memory-remedy code").forEach(addCopyButton);
  window.needstable?.initAll().forEach((table, number) => {
    keepTable(table, number);
    labelCells(table.table);
    new MutationObserver(() => labelCells(table.table)).observe(table.body, { childList: true });
  });
  document.querySelectorAll(".memory-citation details").forEach(keepOpen);
  document.querySelectorAll(".memory-flow-list").forEach(keepScrolled);

  // The browser has tried to restore this already, before the tables had their height.
  const top = memoryPlace.saved("scroll");
  if (top !== undefined) scrollTo({ top, behavior: "instant" });
  memoryPlace.keep("scroll", () => scrollY);

  // Furo's own headings and landmarks lack what a screen reader needs to tell them apart.
  for (const [selector, label] of [
    [".sidebar-drawer", "Menu"],
    [".toc-drawer", "On this page"],
  ]) {
    document.querySelector(selector)?.setAttribute("aria-label", label);
  }
});
