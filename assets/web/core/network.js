// Asking the server.

export function bytes(base64) {
  const text = atob(base64);
  const decoded = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) decoded[i] = text.charCodeAt(i);
  return decoded;
}

export const floats = (sent) => (typeof sent === "string" ? new Float32Array(bytes(sent).buffer) : (sent ?? null));

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// The options of a request that starts work, and its address.
export const POST = { method: "POST", headers: { "content-type": "application/json" } };
export const ordering = (route, order, viewer) => `${route}?${new URLSearchParams({ order: JSON.stringify(order), viewer })}`;

// The server's JSON answer, or {error}.
export async function ask(address, options) {
  try {
    return await (await fetch(address, options)).json();
  } catch {
    return { error: "The server does not answer. If it has stopped, start it again; this page will rejoin." };
  }
}

// Fetches `address()` until `receive` returns true, and returns a function that stops it.
// `pause()` gives the milliseconds between requests. `trouble` hears of each failure,
// and gets "" when the server answers again. `options` are those of `fetch`.
export function poll({ address, receive, trouble, pause, options }) {
  const controller = new AbortController();
  const { signal } = controller;
  (async () => {
    while (!signal.aborted) {
      const answer = await ask(address(), { ...options, signal });
      if (signal.aborted) return;
      trouble(answer.error ?? "");
      if (answer.error) await sleep(1000);
      else if (receive(answer)) return;
      else if (pause()) await sleep(pause());
    }
  })();
  return () => controller.abort();
}
