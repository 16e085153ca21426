// A study's table or heat map. A cell that has a run behind it is a button that opens the run.
//
// The data is {caption, headings, rows}, and a cell is {text, opens?, heat?, hint?}.

import { el } from "../core/dom.js";

export default class StudyTable {
  constructor(root, api) {
    this.root = root;
    this.table = el("table");
    const style = el("link", { rel: "stylesheet", href: `${api}/web/pages/studies.css` });
    style.onload = () => (this.table.hidden = false);
    this.table.hidden = true;
    root.className = "view study";
    root.append(style, this.table);
  }

  update({ caption, headings, rows }, send) {
    const content = JSON.stringify([headings, rows]);
    this.send = send;
    if (content === this.content) return; // Keeps the keyboard's focus.
    this.content = content;
    const cell = ({ text, opens, heat, hint = "" }) => {
      const node = el("td", { title: hint });
      node.append(opens === undefined ? text : el("button", { onclick: () => this.send("open", opens) }, text));
      if (heat !== undefined) Object.assign(node, { className: "heat" }).style.setProperty("--heat", `${70 * heat}%`);
      return node;
    };
    this.table.ariaLabel = caption;
    this.table.replaceChildren(
      el("thead", {}, el("tr", {}, ...headings.map((text) => el("th", { scope: "col" }, text)))),
      el("tbody", {}, ...rows.map((row) => el("tr", {}, ...row.map(cell)))),
    );
  }

  destroy() {
    this.root.remove();
  }
}
