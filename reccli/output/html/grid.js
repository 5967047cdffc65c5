// Filters and searches each grid, and opens its cells. Recorded text is only ever set as text.
for (const grid of document.querySelectorAll(".answers")) {
  const [filter, search, count, dialog] = ["select", "input", "output", "dialog"].map(name => grid.querySelector(name));
  const rows = [...grid.querySelectorAll(".row")];
  const titles = grid.querySelectorAll(".head h2");
  const texts = new Map();

  const textOf = row => {
    if (!texts.has(row)) {
      const values = [...row.children].flatMap(cell => Object.values(cell.dataset));
      texts.set(row, values.join("\n").toLowerCase());
    }
    return texts.get(row);
  };

  const update = () => {
    const wanted = search.value.trim().toLowerCase();
    for (const row of rows) {
      row.hidden = !row.classList.contains(filter.value) || (wanted !== "" && !textOf(row).includes(wanted));
    }
    count.textContent = `${rows.filter(row => !row.hidden).length} of ${rows.length} prompts`;
  };

  const element = (name, className, ...children) => {
    const made = Object.assign(document.createElement(name), { className });
    made.append(...children);
    return made;
  };

  // Marks the words of an answer that the other answer lacks.
  const marked = (answer, other) => {
    if (!other) return [answer];
    const words = /([\p{L}\p{N}]+)/u, known = new Set(other.split(words));
    return answer.split(words).map((word, at) => at % 2 && !known.has(word) ? element("mark", "", word) : word);
  };

  const panel = (cells, side, other) => {
    const { answer = "", source = "", notes = "not asked" } = cells[side].dataset;
    const header = element("header", "", titles[side].cloneNode(true), element("p", "dim", source));
    const text = element("div", "text answer");
    for (const piece of marked(answer, cells[other].dataset.answer)) text.append(piece);
    return element("div", "", header, element("div", "", text, element("p", "text warning", notes)));
  };

  grid.addEventListener("click", event => {
    if (event.target === dialog) dialog.close();
    const cell = event.target.closest(".cell");
    if (!cell) return;
    const [label, ...cells] = cell.parentElement.children;
    const side = cells.indexOf(cell);
    dialog.querySelector(".asked").textContent = label.dataset.prompt;
    const panels = side ? [panel(cells, 0, side), panel(cells, side, 0)] : [panel(cells, 0, 0)];
    dialog.querySelector(".columns").replaceChildren(...panels);
    dialog.showModal();
  });
  filter.addEventListener("change", update);
  search.addEventListener("input", update);
  update();
}
