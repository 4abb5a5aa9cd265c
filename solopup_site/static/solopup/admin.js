// Conveniences only: every page works without this script.
const all = (selector) => [...document.querySelectorAll(selector)];

// Times are rendered by the service, so it has to learn the browser's zone.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const told = () => document.cookie.split("; ").includes(`solopup_zone=${zone}`);
if (!told()) {
  document.cookie = `solopup_zone=${zone}; path=/admin; max-age=31536000; samesite=lax`;
  const shown = document.documentElement.dataset.zone;
  if (told() && shown && shown !== zone) location.reload();
}

// By the second click of a double click, the next candidate's button may lie under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  for (const menu of all(".menu[open]")) menu.open = menu.contains(event.target);
});

const boxes = all("input[name=candidate]");
const selectAll = document.getElementById("select-all");
function showSelection() {
  for (const button of all("[data-bulk]")) button.disabled = !boxes.some((box) => box.checked);
}
document.addEventListener("change", ({ target }) => {
  if (target === selectAll) for (const box of boxes) box.checked = selectAll.checked;
  showSelection();
});
showSelection();

// Keys act on the selection, or else on the current candidate.
// After a decision, the one that took its place is current.
const cards = all(".candidate");
let current = 0;
function moveTo(index, { focus = true } = {}) {
  current = Math.max(0, Math.min(index, cards.length - 1));
  cards.forEach((card, place) => card.classList.toggle("current", place === current));
  if (focus) cards[current]?.focus();
}
const resumed = Number(sessionStorage.getItem("candidate"));
sessionStorage.removeItem("candidate");
moveTo(resumed, { focus: resumed > 0 });
cards.forEach((card, place) => card.addEventListener("focusin", () => moveTo(place, { focus: false })));
document.addEventListener("submit", ({ submitter }) => {
  const card = submitter?.closest(".candidate");
  if (card) sessionStorage.setItem("candidate", cards.indexOf(card));
});

document.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (typing && modified && event.key === "Enter") event.target.form?.requestSubmit();
  if (event.key === "Escape") for (const menu of all(".menu[open]")) menu.open = false;
  if (typing || modified) return;
  const key = event.key.toLowerCase();
  if (key === "j" || key === "k") return moveTo(current + (key === "j" ? 1 : -1));
  const keyed = `[data-key="${CSS.escape(key)}"]`;
  const control = all(`[data-bulk]:enabled${keyed}`)[0] ?? (cards[current] ?? document).querySelector(keyed);
  if (!control || event.repeat) return;
  event.preventDefault();
  control.focus();
  control.click();
});
