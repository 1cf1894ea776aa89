"use strict";
// Set before the body is parsed, so that the findings past the first page are never laid out.
document.documentElement.classList.add("scripted");

const PAGE = 100;
const FACETS = ["severity", "rule", "owner", "step"];

function setUpFindings(form) {
  const findings = [...document.getElementById("list").children];
  const more = document.getElementById("more");
  const fields = form.elements;
  let texts;
  let matching = findings;
  let shown = 0;

  function matches(finding, index) {
    if (FACETS.some((name) => fields[name].value && fields[name].value !== finding.dataset[name])) return false;
    const wanted = fields.text.value.trim().toLowerCase();
    if (!wanted) return true;
    texts ??= findings.map((each) => each.textContent.toLowerCase());
    return texts[index].includes(wanted);
  }

  function showPage() {
    const page = matching.slice(shown, shown + PAGE);
    for (const finding of page) finding.classList.add("shown");
    shown += page.length;
    more.hidden = shown === matching.length;
    const filtered = matching.length < findings.length ? ` that match, out of ${findings.length}` : "";
    document.getElementById("tally").textContent = `Showing ${shown} of ${matching.length}${filtered}.`;
    return page[0];
  }

  function filter() {
    for (const finding of document.querySelectorAll(".shown")) finding.classList.remove("shown");
    matching = findings.filter(matches);
    shown = 0;
    showPage();
  }

  function choose(facets) {
    for (const name of [...FACETS, "text"]) fields[name].value = facets[name] ?? "";
    filter();
  }

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => choose({}));
  more.addEventListener("click", () => showPage().focus());
  for (const link of document.querySelectorAll("a[data-step]")) {
    link.addEventListener("click", () => choose(link.dataset));
  }
  // Going back restores the form's values only after the document has loaded.
  addEventListener("pageshow", filter);
  filter();
}

function openStep(hash) {
  const step = document.getElementById(hash.slice(1));
  if (step instanceof HTMLDetailsElement) step.open = true;
}

addEventListener("DOMContentLoaded", () => {
  const form = document.getElementById("filters");
  if (form) setUpFindings(form);
  openStep(location.hash);
});
addEventListener("click", (event) => openStep(event.target.closest("a")?.hash ?? ""));

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});
