// Leading an old address, such as memory/facts.html#FACT_port, to the memory's own page.
"use strict";

(async () => {
  const script = document.currentScript;
  const isNotFound = !script.src;
  const { fallback } = script.dataset;

  function decoded(text) {
    try {
      return decodeURIComponent(text);
    } catch {
      return text;
    }
  }

  function loads(url) {
    return new Promise((done) => {
      const element = Object.assign(document.createElement("script"), { src: url });
      element.onload = () => done(Boolean(window.memoryAddresses));
      element.onerror = () => done(false);
      document.head.append(element);
    });
  }

  /** Load the addresses and return the top of the site. A 404 page has to look for it. */
  async function findTop() {
    let folder = isNotFound ? new URL(".", location) : new URL("../..", script.src);
    while (!(await loads(`${folder}_static/memory/addresses.js`))) {
      if (!isNotFound || folder.pathname === "/") return null;
      folder = new URL("..", folder);
    }
    return folder;
  }

  const anchor = decoded(location.hash.slice(1));
  const memoryPage = location.pathname.match(/\/id\/([^/]+?)(?:\.html|\/)?$/);
  const name = isNotFound && memoryPage ? decoded(memoryPage[1]) : anchor;
  const isStillAPage = !isNotFound && !fallback;
  if (isStillAPage && (!anchor || document.getElementById(anchor))) return;

  const top = (name || isNotFound) && (await findTop());
  if (!top) return fallback && location.replace(fallback);
  const { front, memories } = window.memoryAddresses;
  const key = name.toLowerCase();
  const target = Object.hasOwn(memories, key) && new URL(memories[key], top);
  if (target && target.pathname !== location.pathname) return location.replace(target);
  if (isStillAPage) return;
  // An ID that no memory has any more still holds the words to search for.
  const isId = /[_A-Z]/.test(name);
  const onward = new URL(isId ? `${front}?${new URLSearchParams({ q: name })}` : front, top);
  // Under `memory serve`, the memory may be missing only until a typo is corrected.
  const mayComeBack = isNotFound && document.querySelector("script[data-build]");
  if (isId && !mayComeBack) return location.replace(onward);
  if (fallback) return location.replace(fallback);
  const link = Object.assign(document.createElement("a"), { href: onward });
  link.append(isId ? `Search for ${name}.` : "Go to the front page.");
  document.body.append(link);
})();
