// In a classroom, the way back to a student's work from a browser that has lost its cookie.

import { el } from "../core/dom.js";
import { ask } from "../core/network.js";

/** It is empty outside a classroom. @param {import("./stores.js").ServerStore} store After its first load. */
export function returnCodeBox(store) {
  const box = el("details", { className: "return-code", hidden: !store.returnCode });
  const field = el("input", {
    ariaLabel: "Your earlier return code",
    autocomplete: "off",
    autocapitalize: "characters",
    required: true,
    size: 10,
  });
  const failure = el("p", { role: "alert" });
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const query = new URLSearchParams({ code: field.value });
    const reply = await ask(`${store.url}/return?${query}`, { method: "PUT" });
    if (reply.error) failure.textContent = reply.error;
    else location.reload();
  };
  // Streamlit and the live view would take the letters for their shortcuts.
  field.onkeydown = (/** @type {Event} */ event) => event.stopPropagation();
  box.append(
    el("summary", {}, "Worked here before, on another device or at another address?"),
    el("p", {}, "Type the return code that you had then. Your teacher can look it up."),
    el("form", { onsubmit }, field, " ", el("button", {}, "Get my work back")),
    failure,
  );
  return box;
}
