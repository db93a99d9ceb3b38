// Sorting, filtering and folding of tables.

const LONG = 50; // rows, past which a table has a filter and opens folded
const FOLDED = 25;

function connectTable(box) {
  const table = box.querySelector("table");
  const showRows = table.tBodies[0].rows.length > LONG ? addFilter(box, table.tBodies[0]) : () => {};
  if (table.classList.contains("sortable")) connectSorting(table, showRows);
  // Headings can stay at the top of the window only where the table need not scroll sideways.
  const measure = new ResizeObserver(() =>
    requestAnimationFrame(() => (box.dataset.width = table.offsetWidth > box.clientWidth + 1 ? "wide" : "fits")),
  );
  measure.observe(table);
  measure.observe(box);
}

function addFilter(box, body) {
  box.prepend(document.getElementById("filter").content.cloneNode(true));
  const [filter, count, unfold] = ["input", "output", "button"].map((tag) => box.querySelector(`.filter ${tag}`));
  const plain = (text) => text.normalize("NFKC").toLowerCase().trim();
  const nameOf = (row) => [...row.querySelectorAll("th")].map((cell) => cell.textContent).join(" ");
  const more = body.parentElement.createTBody();
  const sign = Object.assign(more.insertRow().insertCell(), { colSpan: body.rows[0].cells.length });
  more.className = "more";
  sign.append(unfold);
  let folded = true;

  function showRows() {
    let found = 0;
    for (const row of body.rows) {
      row.hidden = !plain(nameOf(row)).includes(plain(filter.value));
      row.classList.toggle("folded", !row.hidden && ++found > FOLDED && folded);
    }
    const all = `${rounded(body.rows.length, 9)} rows`;
    count.textContent = found < body.rows.length ? `${rounded(found, 9)} of ${all} match “${filter.value}”` : all;
    unfold.textContent = `Show the other ${rounded(found - FOLDED, 9)} rows`;
    more.hidden = !folded || found <= FOLDED;
  }

  filter.addEventListener("input", showRows);
  unfold.addEventListener("click", () => {
    folded = false;
    showRows();
  });
  showRows();
  return showRows;
}

function connectSorting(table, showRows) {
  const body = table.tBodies[0];
  const headers = [...table.tHead.rows[0].cells];
  const alphabet = new Intl.Collator(undefined, { numeric: true });
  const ranks = new Map([...body.rows].map((row) => [row, row.dataset.ranks.split(",").map(parseFloat)]));

  headers.forEach((header, column) => {
    header.firstElementChild.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      const text = (row) => row.cells[column].textContent;
      const rank = (row) => ranks.get(row)[column];
      const byText = (a, b) => sign * alphabet.compare(text(a), text(b));
      // Undefined values have no rank, and go last whichever way the others run.
      const byRank = (a, b) => isNaN(rank(a)) - isNaN(rank(b)) || sign * (rank(a) - rank(b)) || 0;
      const rows = [...body.rows];
      body.append(...rows.sort(rows.some((row) => rank(row) >= 0) ? byRank : byText));
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      showRows();
    });
  });
}

document.querySelectorAll(".table").forEach(connectTable);
