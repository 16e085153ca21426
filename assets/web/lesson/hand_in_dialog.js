// The dialog in which a student downloads their work, goes on from such a file, or starts again.

import { el, setText } from "../core/dom.js";
import { download } from "../core/download.js";
import { returnCodeBox } from "../work/return_code.js";
import { fileName, HandIn } from "./hand_in.js";
import { button, caution, field, hint, openDialog } from "./parts.js";
import { LONGEST_NAME } from "./questions.js";

/** @import { Worksheet } from "../work/worksheet.js" */
/** @import { Host } from "./types.js" */

/** @type {Set<string>} The ids of the entries that a file is known to hold. */
export const savedEntries = new Set();

/** @param {Worksheet} sheet */
function noteSaved(sheet) {
  for (const { id } of sheet.entries) savedEntries.add(id);
  sheet.onchange();
}

/** @param {HandIn} handIn */
function summary({ answers }) {
  const count = answers.filter((answer) => answer.trim()).length;
  const counted = `You have answered ${count} of ${answers.length} questions in the lessons that you began. `;
  return `${answers.length ? counted : ""}The file also holds your settings and results. Send it to your teacher, or keep it to go on from.`;
}

/** @param {Host} host @param {Worksheet} sheet */
function downloadForm(host, sheet) {
  /** @type {HandIn | null} */
  let handIn = null;
  const [status, trouble] = [Object.assign(hint(), { role: "status" }), caution()];
  const update = () => {
    const hasName = Boolean(input.value.trim());
    submit.disabled = !(handIn?.begun.length && hasName);
    if (!handIn) setText(status, "Gathering your work…");
    else if (!handIn.begun.length) setText(status, "There is nothing to hand in yet.");
    else setText(status, hasName ? summary(handIn) : "Type your name.");
  };
  const sign = () => input.value.trim() && sheet.sign(input.value.trim());
  const about = { value: sheet.name, maxLength: LONGEST_NAME, autofocus: true };
  const input = el("input", { ...about, oninput: update, onchange: sign });
  // A sandboxed frame never submits a form, but Enter still clicks its button.
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    if (!handIn) return;
    sign();
    download(new Blob([handIn.html], { type: "text/html" }), fileName(handIn.name));
    noteSaved(sheet);
  };
  const submit = el("button", { className: "primary", onclick }, "Download the file");
  HandIn.of(host, sheet)
    .catch((error) => {
      setText(trouble, `${error.message} The file will have all your answers, but no pictures.`);
      return HandIn.ofAnswers(host, sheet);
    })
    .then((gathered) => {
      handIn = gathered;
      update();
    });
  update();
  return el("form", {}, field("Your name", input), submit, status, trouble);
}

/** @param {Worksheet} sheet @param {() => void} opened */
function goOnForm(sheet, opened) {
  const problem = caution();
  const onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    setText(problem, await sheet.goOnFrom(await file.text()));
    if (!problem.textContent) opened();
  };
  const input = el("input", { type: "file", accept: ".html,.htm", onchange });
  return el(
    "details",
    {},
    el("summary", {}, "Go on from a saved file"),
    field("Your file", input),
    hint("Its work is added to what is here."),
    problem,
  );
}

/**
 * @param {HTMLElement} parent
 * @param {Host} host
 * @param {Worksheet} sheet
 * @param {string} lesson The name of the one on screen.
 * @param {() => void} restart Shows the step afresh, after the student's work has been replaced.
 */
export function openHandIn(parent, host, sheet, lesson, restart) {
  const closeAndRestart = () => {
    dialog.close();
    restart();
  };
  const erase = () => {
    sheet.erase(lesson);
    closeAndRestart();
  };
  const again = el(
    "details",
    { hidden: !sheet.lessons.includes(lesson) },
    el("summary", {}, "Start this lesson again"),
    button("Erase my answers and runs in this lesson", erase),
    hint("Erased answers no longer count, but your teacher can still read them."),
  );
  const parts = [downloadForm(host, sheet), goOnForm(sheet, closeAndRestart), again];
  if (host.isInClass) parts.push(returnCodeBox(/** @type {any} */ (sheet.store)));
  const dialog = openDialog(parent, "Hand in", ...parts);
}
