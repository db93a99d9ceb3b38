"use strict";
// Nothing is computed here: each stop of the slider carries its own texts and the places of its marks.

function connectSlider(slider) {
  const stops = JSON.parse(document.getElementById("stops").textContent);
  const slots = document.querySelectorAll("[data-text]");
  const marks = document.querySelectorAll(".mark");
  const buttons = document.querySelectorAll("[data-stop]");

  function show() {
    const stop = stops[slider.valueAsNumber];
    for (const slot of slots) slot.textContent = stop.texts[slot.dataset.text];
    marks.forEach((mark, plot) => {
      const place = stop.marks[plot];
      mark.hidden = !place;
      place?.forEach((percent, side) => (mark.style[["left", "top", "height"][side]] = `${percent}%`));
    });
    for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.stop === slider.value);
    slider.setAttribute("aria-valuetext", stop.texts[0]);
  }

  slider.addEventListener("input", show);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      slider.value = button.dataset.stop;
      show();
    });
  }
  show();
}

function connectSorting(table) {
  const body = table.tBodies[0];
  const headers = [...table.tHead.rows[0].cells];
  const alphabet = new Intl.Collator(undefined, { numeric: true });

  headers.forEach((header, column) => {
    header.firstElementChild.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      const text = (row) => row.cells[column].textContent;
      const number = (row) => parseFloat(text(row).replaceAll(",", ""));
      const byName = (a, b) => sign * alphabet.compare(text(a), text(b));
      // Undefined values go last, whichever way the others run.
      const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0;
      body.append(...[...body.rows].sort(header.classList.contains("name") ? byName : byNumber));
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    });
  });
}

document.querySelectorAll("#threshold").forEach(connectSlider);
document.querySelectorAll("table.sortable").forEach(connectSorting);
