// Added to each page by `memory serve`: load again after a build, and show what is broken.
(() => {
  const { state: statePath, build } = document.currentScript.dataset;
  const text = Object.assign(document.createElement("pre"), { role: "alert", tabIndex: 0 });
  const hide = Object.assign(document.createElement("button"), { textContent: "Hide" });
  const banner = document.createElement("div");
  banner.style.cssText = `position: fixed; inset: auto 0 0; z-index: 999; display: flex; gap: 1rem;
    align-items: start; padding: 0.8rem 1rem; color: #fff; background: #991b1b`;
  text.style.cssText = `flex: 1; max-height: 30vh; margin: 0; overflow: auto; font-size: 0.85rem;
    white-space: pre-wrap; overflow-wrap: anywhere`;
  hide.style.cssText = `padding: 0.2rem 0.7rem; border: 1px solid; border-radius: 0.3rem;
    color: inherit; background: none; cursor: pointer`;
  hide.onclick = () => {
    sessionStorage.setItem(statePath, text.textContent);
    banner.remove();
  };
  banner.append(text, hide);

  function show(message) {
    if (message === text.textContent) return;
    text.textContent = message;
    if (message && message !== sessionStorage.getItem(statePath)) document.body.append(banner);
    else banner.remove();
  }

  async function check() {
    const state = await fetch(statePath).then((reply) => reply.json()).catch(() => null);
    if (state && state.build !== build) return location.reload();
    show(state ? state.failure || state.problems.join("\n") : "memory serve has stopped.");
    if (state && !text.textContent) sessionStorage.removeItem(statePath);
    setTimeout(check, state ? 500 : 5000);
  }
  setTimeout(check, 100);
})();
