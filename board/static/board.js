// Keys, live refresh and the import's preview. Every page also works without this file.
"use strict";

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function moveAlongRows(step) {
  const rows = [...document.querySelectorAll("[data-row]")];
  rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input:not([type=radio]), textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (target) {
    event.preventDefault();
    if (target.matches("input, textarea")) target.focus();
    else target.click();
  } else if (event.key === "j" || event.key === "k") {
    moveAlongRows(event.key === "j" ? 1 : -1);
  }
});

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  }
});

// Swaps in the page's live part while it has one, and never while someone is working in it.
async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  if (!document.hidden) {
    const fresh = await fetch(location.href)
      .then(async (response) => parse(await response.text()).getElementById(live.id))
      .catch(() => null);
    live.classList.toggle("stale", !fresh);
    if (fresh && !fresh.isEqualNode(live) && !live.contains(document.activeElement)) live.replaceWith(fresh);
  }
  refreshLater();
}
const refreshLater = () => setTimeout(refresh, document.querySelector("[data-live=soon]") ? 700 : 3000);
refreshLater();

// The files hold names, so they stay in the browser between the preview and the confirmation.
const upload = document.querySelector("form[data-upload]");
if (upload) {
  const show = (...nodes) => document.getElementById("result").replaceChildren(...nodes);
  const say = (className, textContent) => show(Object.assign(document.createElement("p"), { className, textContent }));
  const columns = document.getElementById("columns");

  upload.addEventListener("change", ({ target }) => {
    if (target.name === "entries") columns.replaceChildren();
    if (!target.closest("#result")) show();
  });
  upload.addEventListener("submit", async (event) => {
    event.preventDefault();
    const [address, body] = [event.submitter.formAction, new FormData(upload)];
    say("notice", "Reading the files…");
    try {
      const response = await fetch(address, { method: "POST", body });
      if (response.redirected) return location.assign(response.url);
      const page = parse(await response.text());
      const result = page.getElementById("result");
      if (response.ok) columns.replaceChildren(...page.getElementById("columns").childNodes);
      show(...(response.ok ? result.childNodes : result.querySelectorAll("[role=alert]")));
      document.getElementById("result").focus();
    } catch {
      say("notice bad", "The files were not sent. If one changed since you chose it, choose it again.");
    }
  });
}
