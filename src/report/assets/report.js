"use strict";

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
  search.hidden = rows.length < 2;

  function render() {
    const found = rows.filter((row) => row.text.includes(search.value.toLowerCase()));
    const shown = found.slice(0, limit).map((row) => row.element);
    shown.forEach((element) => (element.hidden = false));
    body.replaceChildren(...shown);
    more.hidden = found.length <= limit;
    section.querySelector("footer span").textContent =
      shown.length < rows.length ? `${shown.length} of ${found.length.toLocaleString("en")} rows` : "";
  }

  function sortBy(heading, column) {
    const numeric = heading.classList.contains("number");
    const previous = heading.getAttribute("aria-sort");
    const rising = previous ? previous === "descending" : !numeric;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    for (const row of rows) {
      const cell = row.element.cells[column];
      row.key = numeric ? Number(cell.dataset.value) : cell.textContent;
    }
    rows.sort((a, b) => ((a.key > b.key) - (a.key < b.key)) * (rising ? 1 : -1));
    render();
  }

  headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(heading, column)));
  search.addEventListener("input", render);
  more.addEventListener("click", () => {
    limit += Math.max(100, limit);
    render();
  });
  render();
}

document.querySelectorAll("section").forEach(enliven);
