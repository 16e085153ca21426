// Goes to another page as a link would. `st.switch_page` would leave a stray entry in the history,
// the old page with the new one's query, and Back would lead there.

export default class Leave {
  constructor(_root, api) {
    this.api = api;
  }

  update({ to }) {
    location.assign(new URL(to, this.api));
  }

  destroy() {}
}
