function render({ model, el }) {
  function header(row, text) {
    row.appendChild(document.createElement("th")).textContent = text;
  }

  function draw() {
    const { names, rates } = model.get("table");
    const [chosenRow, chosenColumn] = model.get("cell");
    const table = document.createElement("table");
    table.className = "nbh-matrix";
    table.createCaption().textContent = "Rows: true class. Columns: predicted. In percent.";
    const top = table.insertRow();
    ["", ...names].forEach((name) => header(top, name));
    rates.forEach((line, r) => {
      const row = table.insertRow();
      header(row, names[r]);
      line.forEach((rate, c) => {
        const button = row.insertCell().appendChild(document.createElement("button"));
        const depth = Math.sqrt(Math.max(rate, 0)) / 10; // so that small errors show
        button.textContent = rate < 0 ? "–" : rate ? rate.toFixed(1) : "0";
        button.title = `${names[r]} read as ${names[c]}`;
        button.style.background = `hsl(210 70% ${98 - 72 * depth}%)`;
        button.style.color = depth > 0.6 ? "white" : "black";
        button.setAttribute("aria-pressed", r === chosenRow && c === chosenColumn);
        button.onclick = () => {
          model.set("cell", [r, c]);
          model.save_changes();
        };
      });
    });
    el.replaceChildren(table);
  }

  model.on("change:table", draw);
  model.on("change:cell", draw);
  draw();
}

export default { render };
