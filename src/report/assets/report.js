"use strict";

// Compares the numbers within text by their values, so that "day-9" comes before "day-10".
const collator = new Intl.Collator("en", { numeric: true });
const withoutCommas = (text) => text.replace(/(\d),(?=\d{3})/g, "$1");

// Makes one table sortable and searchable. Only the rows on show stay in the document.
function enliven(section) {
  const body = section.querySelector("tbody");
  const search = section.querySelector("input");
  const more = section.querySelector("footer button");
  const headings = [...section.querySelectorAll("th")];
  const rows = [...body.rows].map((element) => ({
    element,
    text: [...element.cells].map((cell) => `${cell.textContent}\n${cell.title}`).join("\n").toLowerCase(),
  }));
  let limit = rows.filter((row) => !row.element.hidden).length;
  search.hidden = rows.length < 4;

  function status(shown, found) {
    const note = section.querySelector(".note").textContent;
    if (found === 0) return `No row matches. ${section.id === "dropped" ? note : ""}`;
    return shown < rows.length ? `${shown} of ${found.toLocaleString("en")} rows` : "";
  }

  function render() {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter((row) => words.every((word) => row.text.includes(word)));
    const shown = found.slice(0, limit).map((row) => row.element);
    for (const element of shown) {
      element.hidden = false;
      headings.forEach((heading, column) => (element.cells[column].dataset.column = heading.textContent));
    }
    body.replaceChildren(...shown);
    more.hidden = found.length <= limit;
    section.querySelector("footer span").textContent = status(shown.length, found.length);
  }

  function sortBy(heading, column) {
    const numeric = heading.classList.contains("number");
    const previous = heading.getAttribute("aria-sort");
    const rising = previous ? previous === "descending" : !numeric;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    for (const row of rows) {
      const cell = row.element.cells[column];
      row.key = numeric ? Number(cell.dataset.value) : withoutCommas(cell.textContent);
    }
    const compare = numeric ? (a, b) => a - b : collator.compare;
    rows.sort((a, b) => compare(a.key, b.key) * (rising ? 1 : -1));
    render();
  }

  headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(heading, column)));
  search.addEventListener("input", render);
  // After Back, the browser puts the old text into the field without an input event.
  addEventListener("pageshow", () => setTimeout(render));
  more.addEventListener("click", () => {
    limit += Math.max(100, limit);
    render();
  });
  render();
}

document.querySelectorAll("section").forEach(enliven);
