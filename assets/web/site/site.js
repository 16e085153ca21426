// A published course. gdvm/publish/page.py links this file into the site's one page.

import { el } from "../core/dom.js";
import { LessonPage } from "../lesson/page.js";
import { addressOf, go, isEmbedded, query } from "./address.js";
import { LabPage } from "./lab.js";
import { CellPage, isCellAddress } from "./landscape.js";
import { SiteHost } from "./lessons.js";
import { openShare } from "./share.js";
import { stopInAddress, TourPage } from "./tour.js";

/** @type {import("./course.js").Course} */
const course = JSON.parse(document.getElementById("course")?.textContent ?? "");
/** @type {SiteHost | undefined} Nothing is stored for someone who opens no lesson. */
let host;
const root = document.documentElement;

/** @type {LabPage | CellPage | TourPage | LessonPage | undefined} */
let page;
/** Each tab leads back to where the reader left it. */
const tabs = {
  lab: el("a", { href: addressOf({}) }, "Lab"),
  lessons: el("a", { href: addressOf({ lesson: course.lessons[0]?.name }) }, "Lessons"),
};
const tabOf = (/** @type {unknown} */ shown) =>
  shown instanceof LessonPage ? tabs.lessons : tabs.lab;
const onHandIn = () => page instanceof LessonPage && page.openHandIn();
const handIn = el("button", { className: "hand-in", onclick: onHandIn }, "Hand in");

function header() {
  const icon = el("img", { src: document.querySelector("link")?.href, alt: "" });
  const brand = el("span", { className: "brand" }, icon, el("span", {}, course.title));
  const nav = el(
    "nav",
    { ariaLabel: "Pages", hidden: !course.lessons.length },
    tabs.lab,
    tabs.lessons,
  );
  const onclick = () => page && openShare(page, document.title);
  const whole = el("a", { className: "whole", target: "_blank" }, "Open in a new tab");
  const aim = () =>
    Object.assign(whole, {
      href: addressOf({ ...(page instanceof LessonPage ? page.state : page?.shared), embed: "" }),
    });
  Object.assign(whole, {
    href: addressOf({ embed: "" }),
    onfocus: aim,
    onpointerdown: aim,
    onclick: aim,
  });
  const parts = isEmbedded() ? [whole, handIn] : [nav, handIn, el("button", { onclick }, "Share")];
  return el("header", { className: "masthead" }, brand, ...parts);
}

function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const isDark = (query().get("theme") ?? (system.matches ? "dark" : "light")) === "dark";
    root.dataset.theme = isDark ? "dark" : "light";
  };
  system.addEventListener("change", apply);
  apply();
}

function showPage() {
  const [before, focused] = [page, document.activeElement?.id];
  if (before) tabOf(before).href = addressOf(before.state);
  before?.destroy();
  before?.node.remove();
  const isLesson = query().has("lesson") && course.lessons.length > 0;
  if (isLesson) host ??= new SiteHost(course);
  if (isLesson && host) page = new LessonPage(host, Object.fromEntries(query()));
  else if (stopInAddress(course) >= 0) page = new TourPage(course);
  else page = isCellAddress() ? new CellPage(course) : new LabPage(course);
  page.node.role = "main";
  document.body.append(page.node);
  document.title = `${page.title} · ${course.title}`;
  for (const tab of Object.values(tabs)) tab.ariaCurrent = tab === tabOf(page) ? "page" : null;
  handIn.hidden = !isLesson;
  if (!before) return;
  scrollTo(0, 0);
  // The keyboard goes on from the new step, unless it is moving through the menu of lessons.
  const next = focused === "lesson-menu" ? `#${focused}` : "h1, .tour:not([hidden]) .forward";
  page.node.querySelector(next)?.focus({ preventScroll: true });
}

/** Links within the site change the page without loading it again. @param {MouseEvent} event */
function followClick(event) {
  const link = /** @type {Element} */ (event.target).closest("a");
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || link?.target || link?.hash);
  if (isPlain && link?.origin === location.origin && link.pathname === location.pathname) {
    event.preventDefault();
    if (link.ariaCurrent !== "page") go(link.href);
  }
}

followTheme();
root.classList.toggle("framed", isEmbedded());
document.body.append(header());
addEventListener("click", followClick);
addEventListener("popstate", showPage);
showPage();
