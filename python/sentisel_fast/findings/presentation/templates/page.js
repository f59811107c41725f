const search = document.querySelector("#search");
const status = document.querySelector("#status");
const findings = [...document.querySelectorAll("details.finding")];
const verdicts = document.querySelector(".verdicts");
const plain = (text) => text.normalize("NFKC").toLocaleLowerCase().replaceAll("’", "'");

// A search looks at phrases, variants and class names, and at quotes only if none of those match.
function filter() {
  const wanted = plain(search.value.trim());
  const holds = (selector) => (finding) =>
    [finding.closest("section").querySelector("bdi"), ...finding.querySelectorAll(selector)].some(
      (element) => plain(element.textContent).includes(wanted),
    );
  let shown = findings.filter(holds(".phrase, .variants bdi"));
  const inQuotes = shown.length === 0;
  if (inQuotes) shown = findings.filter(holds("blockquote span"));
  const isShown = new Set(shown);
  for (const finding of findings) finding.hidden = !isShown.has(finding);
  for (const section of document.querySelectorAll("section.class")) {
    section.hidden = wanted !== "" && !section.querySelector("details:not([hidden])");
  }
  for (const link of document.querySelectorAll("a")) {
    link.classList.toggle("faded", document.querySelector(link.getAttribute("href")).hidden);
  }
  if (verdicts) verdicts.open = wanted !== "" && shown.some((x) => verdicts.contains(x));
  const where = inQuotes && shown.length ? ", in their quotes" : "";
  status.textContent = wanted && `${shown.length} of ${findings.length} ${search.dataset.noun} match${where}`;
}

function open(id) {
  const finding = document.getElementById(id);
  if (!finding?.matches("details")) return;
  if (finding.hidden) {
    search.value = "";
    filter();
  }
  if (verdicts?.contains(finding)) verdicts.open = true;
  finding.open = true;
  finding.querySelector("summary").focus({ preventScroll: true });
  finding.scrollIntoView({ block: "center" });
}

function step(by) {
  const summaries = findings.filter((x) => !x.hidden).map((x) => x.querySelector("summary"));
  summaries[summaries.indexOf(document.activeElement) + by]?.focus();
}

if (search) {
  search.closest("search").hidden = false;
  search.addEventListener("input", filter);
  document.addEventListener("keydown", (event) => {
    const onFinding = event.target.matches("details.finding > summary");
    if (event.key === "/" && event.target !== search) search.focus();
    else if (event.key === "ArrowDown" && (onFinding || event.target === search)) step(1);
    else if (event.key === "ArrowUp" && onFinding) step(-1);
    else return;
    event.preventDefault();
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link) return;
    event.preventDefault();
    open(link.getAttribute("href").slice(1));
  });
  open(location.hash.slice(1));
}
