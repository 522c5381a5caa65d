"use strict";

function numberIn(text) {
  return /^<?\d/.test(text) ? parseFloat(text.replace(/[<,]/g, "")) : NaN;
}

function makeSortable(table) {
  const headers = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator("en", { numeric: true });
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.textContent = header.textContent;
    header.replaceChildren(button);
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const isText = header.classList.contains("text");
      const rows = [...table.tBodies[0].rows].map((row) => {
        const text = row.cells[column].textContent;
        return { row, text, number: numberIn(text), absent: text === "-" };
      });
      // What the log does not say goes last either way: it is not a small value.
      rows.sort((a, b) => a.absent - b.absent || sign * (isText ? collator.compare(a.text, b.text) : a.number - b.number));
      const sorted = document.createDocumentFragment();
      rows.forEach(({ row }) => sorted.append(row));
      table.tBodies[0].append(sorted);
    });
  });
}

function addReadout(figure) {
  const data = JSON.parse(figure.dataset.readout);
  const svg = figure.querySelector("svg");
  const [box, cursor] = ["readout", "cursor"].map((className) =>
    figure.appendChild(Object.assign(document.createElement("div"), { className, hidden: true })));
  const show = (event) => {
    const area = svg.getBoundingClientRect();
    const part = ((event.clientX - area.left) / area.width - data.left) / (data.right - data.left);
    box.hidden = cursor.hidden = part < 0 || part >= 1;
    if (box.hidden) return;
    const at = Math.floor((part * (data.to - data.from)) / data.step);
    // Pauses and short spans are a pixel wide, so the nearest within a few pixels counts.
    const near = [0, -1, 1, -2, 2, -3, 3].map((offset) => at + offset);
    const lines = data.series.flatMap((series) => {
      const found = near.find((i) => series.values[i]);
      return found === undefined ? [] : [`${series.name}: ${series.values[found]} ${series.unit}`];
    });
    const time = data.from + (at + 0.5) * data.step;
    box.textContent = [`near ${time.toFixed(data.step < 1 ? 3 : 0)} s`, ...(lines.length ? lines : ["nothing logged"])].join("\n");
    const x = event.clientX - figure.getBoundingClientRect().left;
    cursor.style.left = `${x}px`;
    box.style.left = `${x > figure.clientWidth / 2 ? Math.max(0, x - box.offsetWidth - 10) : x + 10}px`;
  };
  svg.addEventListener("pointermove", show);
  svg.addEventListener("pointerdown", show);
  svg.addEventListener("mouseleave", () => { box.hidden = cursor.hidden = true; });
}

function addFilter(filter, table) {
  const rows = [...table.tBodies[0].rows].map((row) =>
    ({ row, text: [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase() }));
  filter.hidden = false;
  filter.querySelector("input").addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    rows.forEach(({ row, text }) => { row.hidden = !words.every((word) => text.includes(word)); });
    filter.querySelector("output").textContent = `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length} runs`;
  });
}

document.querySelectorAll("table.sortable").forEach(makeSortable);
document.querySelectorAll("figure[data-readout]").forEach(addReadout);
if (document.getElementById("filter")) addFilter(document.getElementById("filter"), document.getElementById("runs"));
