// The two dialogs: handing in, and sharing a link or a frame.

import { el, setText } from "../core/dom.js";
import { download } from "../core/download.js";
import { addressOf } from "./address.js";
import { whyNotLoaded } from "./course.js";
import { HandIn } from "./handin.js";

/** @import { Answers } from "./answers.js" */
/** @import { Course, Listed, Place } from "./course.js" */

/** @param {string} title @param {HTMLElement[]} parts */
function open(title, ...parts) {
  const close = el("button", { onclick: () => dialog.close() }, "Close");
  const heading = el("header", {}, el("h2", {}, title), close);
  const dialog = el(
    "dialog",
    { ariaLabel: title, onclose: () => dialog.remove() },
    heading,
    ...parts,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string} label @param {HTMLElement} input */
const field = (label, input) => el("label", {}, el("strong", {}, label), input);

/** @param {Place} state @param {string} title */
export function openShare(state, title) {
  const frame = el("iframe", { src: addressOf({ ...state, embed: "true" }), title });
  Object.assign(frame, { width: "100%", height: "720" }).setAttribute("style", "border: 0");
  const texts = { Link: addressOf({ ...state, embed: "" }), "For your own page": frame.outerHTML };
  const fields = Object.entries(texts).map(([label, value], k) => {
    const about = { value, readOnly: true, rows: 2 + 2 * k, autofocus: !k };
    const text = el("textarea", { ...about, onfocus: () => text.select() });
    return field(label, text);
  });
  const about = "Both open this page with its settings. Neither holds your answers.";
  open("Share", ...fields, el("p", { className: "hint" }, about));
}

/**
 * @param {Course} course
 * @param {Answers} answers
 * @param {Listed} listed The lesson on screen.
 * @param {() => void} erased
 */
export async function openHandIn(course, answers, listed, erased) {
  answers.edit();
  /** @type {HandIn | null} */
  let handIn = null;
  const status = el("p", { className: "hint", role: "status" });
  const button = el("button", { className: "primary", disabled: true }, "Download the file");
  const update = () => {
    if (!handIn) return;
    const { given, begun, name } = handIn;
    const counted = `You have answered ${given.filter((one) => one.trim()).length} of ${given.length} questions in the lessons that you began. The file also holds your settings and figures. This site sends nothing: give the file to your teacher.`;
    button.disabled = !(begun.length && name);
    const ready = name ? counted : "Type your name.";
    setText(status, begun.length ? ready : "There is nothing to hand in yet.");
  };
  const oninput = () => {
    answers.edit((sheet) => Object.assign(sheet, { name: input.value }));
    update();
  };
  const about = { value: answers.sheet.name, maxLength: course.longest.name, autofocus: true };
  const input = el("input", { ...about, oninput });
  // A sandboxed frame never submits a form, but Enter still clicks its button.
  button.onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    if (handIn) download(new Blob([handIn.html], { type: "text/html" }), handIn.fileName);
  };
  const erase = () => {
    answers.edit(({ lessons }) => delete lessons[listed.key]);
    dialog.close();
    erased();
  };
  const again = el(
    "details",
    { hidden: !(listed.key in answers.sheet.lessons) },
    el("summary", {}, "Start this lesson again"),
    el("button", { onclick: erase }, "Erase my answers and runs in this lesson"),
  );
  const form = el("form", {}, field("Your name", input), button, status);
  const dialog = open("Hand in", form, again);
  try {
    handIn = await HandIn.of(course, answers);
    update();
  } catch (error) {
    setText(status, `${whyNotLoaded(error)} Your answers are still here.`);
  }
}
