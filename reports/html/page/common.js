// What every page has: its data, tables that sort, and commands that copy.
// Names come from users' files, so no script here ever parses a string as HTML.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

/** `children` are elements, or strings that become text. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A labelled drop-down list, which tells `choose` the position of each choice that is made. */
function chooser(label, choices, chosen, choose) {
  const select = element("select", {}, ...choices.map((text) => element("option", {}, text)));
  select.selectedIndex = chosen;
  select.onchange = () => choose(select.selectedIndex);
  return element("label", {}, label, select);
}

const rootStyle = getComputedStyle(document.documentElement);
const styleValue = (name) => rootStyle.getPropertyValue(`--${name}`).trim();

/** Chart.js asks for a colour each time it draws, so charts follow the colour scheme. */
const colour = (name) => () => styleValue(name);
const axisColours = {
  ticks: { color: colour("quiet") },
  grid: { color: colour("rule"), drawBorder: false, tickLength: 0 },
};
const onSchemeChange = (redraw) =>
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const wholeNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const amountText = (amount) => (amount < 100 ? threeDigits : wholeNumber).format(amount);

function millisText(millis) {
  if (millis > 0 && millis < 1) return `${amountText(millis * 1000)} µs`;
  return millis < 1000 ? `${amountText(millis)} ms` : `${amountText(millis / 1000)} s`;
}

const collator = new Intl.Collator("en", { numeric: true });

/** Rows that have no such cell, or an empty one, come last in both directions. */
function sortTable(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const byNumber = heading.classList.contains("number");
  const body = table.tBodies[0];
  const rows = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: byNumber ? cell?.dataset.order : cell?.textContent };
  });
  const compare = byNumber ? (one, other) => one - other : collator.compare;
  rows.sort((one, other) =>
    one.key && other.key ? sign * compare(one.key, other.key) : !one.key - !other.key,
  );
  body.replaceChildren(...rows.map(({ row }) => row));
  table.dispatchEvent(new Event("sorted"));
}

for (const heading of document.querySelectorAll('.sortable th[scope="col"]')) {
  const onclick = () => sortTable(heading.closest("table"), heading);
  heading.append(element("button", { onclick }, ...heading.childNodes));
}

for (const code of document.querySelectorAll(".command code")) {
  const button = element("button", {}, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  };
  button.onblur = () => (button.textContent = "Copy");
  code.after(button);
}
