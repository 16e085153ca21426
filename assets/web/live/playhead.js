// Tells the server, once, where the playhead of a form's live view stands. It shows nothing.

export default class Playhead {
  told = false;

  /**
   * @param {{ form: string }} data
   * @param {(name: string, value: unknown) => void} send
   */
  update({ form }, send) {
    if (this.told) return;
    const detail = { form, place: null };
    dispatchEvent(new CustomEvent("gdvm-playhead", { detail }));
    send("place", detail.place);
    this.told = true;
  }

  destroy() {}
}
