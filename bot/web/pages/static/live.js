// Ticks the clocks, and keeps the parts marked data-live fresh. Every page reads well without it.
const REFRESH_MS = 10000;
let loadedAt = Date.now();

function tick() {
  for (const clock of document.querySelectorAll("[data-elapsed]")) {
    const seconds = Math.floor(Number(clock.dataset.elapsed) + (Date.now() - loadedAt) / 1000);
    const [h, m, s] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
    clock.textContent = h ? `${h}h ${m}m ${s}s` : m ? `${m}m ${s}s` : `${s}s`;
  }
}

async function refresh() {
  if (document.hidden) return;
  const response = await fetch(location.href).catch(() => null);
  const away = !response || response.status >= 500;
  document.querySelector("#away").hidden = !away;
  if (away) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.querySelector(`#${part.id}[data-live]`);
    if (!next) return location.reload(); // the run has ended, or the link has
    // The reader keeps their place: what was open stays open, and what had the focus gets it back.
    for (const details of part.querySelectorAll("details[id]")) {
      next.querySelector(`#${details.id}`)?.toggleAttribute("open", details.open);
    }
    const focused = [...part.querySelectorAll("a, summary")].indexOf(document.activeElement);
    part.replaceWith(next);
    document.title = fresh.title;
    next.querySelectorAll("a, summary")[focused]?.focus({ preventScroll: true });
  }
  loadedAt = Date.now();
  tick();
}

setInterval(() => document.querySelector("#away").hidden && tick(), 1000);
setInterval(refresh, REFRESH_MS);
document.addEventListener("visibilitychange", refresh);
