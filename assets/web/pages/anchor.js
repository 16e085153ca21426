// A view that shows nothing. Mounting it is enough for mount.js to keep the page's address.

export default class Anchor {
  update() {}

  destroy() {}
}
