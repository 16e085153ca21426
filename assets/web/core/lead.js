// For a view that has run ahead of Streamlit: holds back data that would take it backwards.

const PATIENCE = 15000; // Longer than a busy server takes. After this, Streamlit's word counts even if it never caught up.

export class Lead {
  constructor(apply) {
    Object.assign(this, { apply, ahead: {}, latest: null });
  }

  // These settings have changed here, and Streamlit is about to hear of it.
  take(settings) {
    Object.assign(this.ahead, settings);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.giveWay(), PATIENCE);
  }

  // Streamlit has sent `data`, made from `settings`.
  receive(data, settings) {
    this.latest = data;
    if (Object.entries(this.ahead).every(([name, value]) => settings[name] === value)) this.giveWay();
  }

  giveWay() {
    this.drop();
    this.apply(this.latest);
  }

  drop() {
    clearTimeout(this.timer);
    this.ahead = {};
  }
}
