// The Streamlit component: loads a view's module once, then hands it each new set of data.

const mounted = new WeakMap();

// The app may live under a path prefix, which only the browser's address is sure to show.
function apiRoot(page) {
  const path = location.pathname.replace(/\/+$/, "");
  return `${location.origin}${page ? path.slice(0, path.lastIndexOf("/")) : path}/api`;
}

// The cookie hands the pages' addresses on to the session that a reload starts. All tabs share it,
// so the tab that is about to reload writes it once more.
let cookie = "";
addEventListener("beforeunload", () => void (cookie && (document.cookie = cookie)));

function keepAddresses(data) {
  const latest = data.cookie && `${data.cookie}; path=${new URL(".", apiRoot(data.page)).pathname}; SameSite=Lax`;
  if (latest && latest !== cookie) document.cookie = cookie = latest;
}

// An address that has since moved on to something else must not be replaced.
function addsToAddress(query) {
  const wanted = new URLSearchParams(query);
  return [...new URLSearchParams(location.search)].every(([name, value]) => wanted.get(name) === value);
}

export default function ({ parentElement, data: [data], setStateValue }) {
  if (data.query && addsToAddress(data.query)) history.replaceState(history.state, "", `?${data.query}`);
  if (!mounted.has(parentElement)) {
    const api = apiRoot(data.page);
    const root = parentElement.appendChild(document.createElement("div"));
    const view = import(`${api}/${data.scripts}/${data.view}.js`).then((module) => new module.default(root, api));
    view.catch(() => (root.textContent = "The view could not be loaded. Reload the page."));
    mounted.set(parentElement, view);
  }
  const view = mounted.get(parentElement);
  // Not a trigger, which is lost if another message follows it closely. State goes with each message.
  const send = (name, value) => setStateValue(name, { value, id: Math.random() });
  // Calls that waited for this script to load come in any order. Streamlit at once cleans up after
  // one that newer data has overtaken: its data must not be shown, and the view must stay.
  let overtaken = false;
  view.then((shown) => {
    if (overtaken) return;
    keepAddresses(data);
    shown.update(data, send);
  });
  return () => {
    overtaken = true;
    if (!parentElement.isConnected && mounted.delete(parentElement)) view.then((shown) => shown.destroy());
  };
}
