// Tables of right and wrong answers. Their cells are buttons: one stop for Tab, arrows move within.
// `choose(indices, description, button, label)` is called with the points behind a cell.

import { el } from "../core/dom.js";
import { f1 } from "../core/multilabel.js";
import { percent } from "../core/numbers.js";

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const OUTCOMES = ["hits", "misses", "false alarms"];

// From rows of {indices, total, description, label?}.
function buttonsFor(rows, choose) {
  const buttons = rows.map((row, down) =>
    row.map(({ indices, total, description, label }, across) => {
      const button = el("button", {
        tabIndex: down || across ? -1 : 0,
        ariaLabel: `${indices.length} ${description}`,
        "--weight": `${65 * Math.sqrt(indices.length / Math.max(1, total))}%`,
        onclick: () => choose(indices, description, button, label),
        onkeydown(event) {
          if (!(event.key in ARROWS)) return;
          event.preventDefault();
          buttons[down + ARROWS[event.key][0]]?.[across + ARROWS[event.key][1]]?.focus();
        },
      });
      button.append(indices.length ? String(indices.length) : "");
      return button;
    }),
  );
  return buttons;
}

const heading = (scope, name) => el("th", { scope, title: name }, el("span", {}, name));

// Over the unseen classes, if there are such.
function confusionMatrix({ classes, labels, unseen }, arm, predicted, choose) {
  const scored = unseen ?? [...classes.keys()];
  const names = scored.map((k) => classes[k]);
  const cells = scored.map((truth) => {
    const members = [...labels.keys()].filter((i) => labels[i] === truth);
    return scored.map((guess) => ({
      indices: members.filter((i) => predicted[i] === guess),
      total: members.length,
      description: `of class ${classes[truth]}, which the ${arm.name} took for ${classes[guess]}`,
    }));
  });
  const rows = buttonsFor(cells, choose).map((row, k) => el("tr", {}, heading("row", names[k]), ...row.map((button) => el("td", {}, button))));
  const longest = Math.max(...names.map((name) => name.length));
  const style = longest <= 2 ? "" : names.length > 4 ? "long" : "few";
  return el(
    "table",
    { className: style, "--arm": arm.colour, "--letters": Math.min(longest, 18) },
    el("caption", {}, el("strong", {}, arm.name), `: true ${unseen ? "unseen " : ""}class down, predicted across`),
    el("thead", {}, el("tr", {}, el("td"), ...names.map((name) => heading("col", name)))),
    el("tbody", {}, ...rows),
  );
}

// A row per label, the commonest first. The arms share one table, so that they scroll together.
function labelTable(samples, arms, predictions, choose) {
  const { classes, counts } = samples;
  const order = [...classes.keys()].sort((a, b) => counts[b] - counts[a]);
  const outcomes = order.map((label) => predictions.map((predicted) => samples.outcomes(predicted, label)));
  const cells = order.map((label, row) =>
    outcomes[row].flatMap((lists, k) =>
      lists.map((indices, n) => ({ indices, label, total: lists.flat().length, description: `${OUTCOMES[n]} of the ${arms[k].name} for ${classes[label]}` })),
    ),
  );
  const rows = buttonsFor(cells, choose).map((buttons, row) => {
    const parts = arms.flatMap((arm, k) => {
      const score = percent(f1(outcomes[row][k]));
      const bar = el("td", { className: "f1", "--arm": arm.colour, "--share": score }, score);
      return [bar, ...buttons.slice(3 * k, 3 * k + 3).map((button) => el("td", { "--arm": arm.colour }, button))];
    });
    return el("tr", {}, heading("row", classes[order[row]]), ...parts);
  });
  const names = arms.map((arm) => el("th", { scope: "colgroup", colSpan: 4 }, el("strong", {}, arm.name)));
  const columns = arms.flatMap(() => ["F1", ...OUTCOMES].map((name) => heading("col", name)));
  const head = el("thead", {}, el("tr", {}, el("td"), ...names), el("tr", {}, heading("col", "label"), ...columns));
  return el("div", { className: "labels" }, el("table", { ariaLabel: "F1 per label" }, head, el("tbody", {}, ...rows)));
}

export function answerTables(samples, arms, predictions, choose) {
  if (samples.task === "multilabel") return [labelTable(samples, arms, predictions, choose)];
  return arms.map((arm, k) => confusionMatrix(samples, arm, predictions[k], choose));
}
