// The page follows its address. Every control and key only changes that.

import { DiffView } from "../../screen/scripts/view.js";
import { answersPane } from "./answers.js";
import { Controls } from "./controls.js";
import { detailsOf, isAllTextRead, page, readAllText } from "./data.js";
import { aside, byId, element, pullRequests } from "./elements.js";
import { addressOf, candidates, currentFilter, ofKind } from "./filter.js";
import { List } from "./list.js";
import { overviewTab } from "./overview.js";

/** @import { Listing } from "./data.js" */
/** @import { Filter } from "./filter.js" */

const MOST_HIGHLIGHTS = 500;
const ROOM_FOR_A_FILE_LIST = 900;

const controls = new Controls(change);
const list = new List();
/** @type {DiffView | undefined} */
let diffView;
/** @type {Listing | undefined} The pull request whose view is on the screen. */
let onScreen;
let renderedFor = "";
let listedFor = "";
let chosenPosition = 0;
let latestOpening = 0;

/**
 * @param {Partial<Filter>} changes
 * @param {{ quietly: boolean }} [how] Quiet changes, such as each typed letter, stay out of the history.
 */
function change(changes, how) {
  const address = addressOf({ ...currentFilter(), ...changes, tab: "" });
  if (how?.quietly) location.replace(address);
  else location.hash = address;
}

function render() {
  renderedFor = location.hash;
  const filter = currentFilter();
  const overview = ["", "overview"].includes(filter.tab) ? page.overview : null;
  byId("overview").hidden = !overview;
  byId("browser").hidden = Boolean(overview);
  if (page.overview) {
    const tab = (/** @type {string} */ name, /** @type {string} */ text, /** @type {boolean} */ isOpen) =>
      element("a", { href: addressOf({ ...filter, tab: name }), "aria-current": isOpen && "page" }, text);
    byId("tabs").replaceChildren(
      tab("overview", "Overview", Boolean(overview)),
      tab("list", "Pull requests", !overview),
    );
  }
  if (overview) byId("overview").replaceChildren(...overviewTab(overview, filter));
  else renderList(filter);
}

function followAddress() {
  if (location.hash !== renderedFor) render();
}

/** @param {Listing[]} listings */
function countOf(listings) {
  const total = listings.filter((listing) => listing.counted).length;
  if (!total) return "No PR fits";
  return chosenPosition < total ? `${chosenPosition + 1} of ${pullRequests(total)}` : pullRequests(total);
}

/** @param {Filter} filter */
function renderList(filter) {
  const isSearching = Boolean(filter.search) && !isAllTextRead();
  const key = addressOf({ ...filter, pr: "" }) + isSearching;
  if (key !== listedFor) {
    listedFor = key;
    const fitting = candidates(filter);
    controls.show(filter, fitting);
    list.show(ofKind(fitting, filter), filter);
  }
  const { listings } = list;
  chosenPosition = Math.max(
    0,
    listings.findIndex((listing) => listing.id === filter.pr),
  );
  list.choose(chosenPosition);
  const count = countOf(listings);
  byId("count").textContent = isSearching ? `${count} so far. Still searching…` : count;
  byId("copy").hidden = !listings.length || !page.instruments.length;
  byId("copy").textContent = "Copy as --item";
  openListing(listings[chosenPosition], filter);
}

/**
 * @param {Listing | undefined} listing
 * @param {Filter} filter
 */
async function openListing(listing, filter) {
  const opening = ++latestOpening;
  const details = listing && (await detailsOf(listing));
  if (opening !== latestOpening) return;
  const [view, beside, answers] = ["view", "beside", "answers"].map(byId);
  view.hidden = !details?.view;
  beside.hidden = !details?.beside;
  answers.hidden = Boolean(details?.beside) && !page.questions.length;
  if (listing !== onScreen) {
    onScreen = listing;
    diffView?.close();
    view.innerHTML = details?.view ?? "";
    beside.innerHTML = details?.beside ?? "";
    view.scrollTop = beside.scrollTop = 0;
    diffView = view.querySelector(".pr") ? new DiffView(view) : undefined;
    if (diffView && view.clientWidth < ROOM_FOR_A_FILE_LIST) diffView.list.shut = true;
  }
  answers.replaceChildren(
    ...(listing && details
      ? answersPane(listing, details, filter)
      : [aside("No pull request fits this filter.")]),
  );
  answers.scrollTop = 0;
  highlight(filter.search.trim().toLowerCase());
}

/** @param {string} phrase */
function highlight(phrase) {
  const found = [];
  const texts = document.createTreeWalker(byId("panes"), NodeFilter.SHOW_TEXT);
  while (phrase && found.length < MOST_HIGHLIGHTS && texts.nextNode()) {
    const text = /** @type {Text} */ (texts.currentNode);
    const start = text.data.toLowerCase().indexOf(phrase);
    if (start < 0 || start + phrase.length > text.length) continue;
    const range = new Range();
    range.setStart(text, start);
    range.setEnd(text, start + phrase.length);
    found.push(range);
    text.parentElement?.closest("#answers > details")?.setAttribute("open", "");
  }
  for (const pane of byId("panes").children) {
    const first = found.find((range) => pane.contains(range.startContainer));
    first?.startContainer.parentElement?.scrollIntoView({ block: "nearest" });
  }
  CSS.highlights?.set("search", new Highlight(...found));
}

/** @param {number} by */
function step(by) {
  const next = list.listings[chosenPosition + by];
  if (next) change({ pr: next.id }, { quietly: true });
}

/**
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function actionFor(event) {
  if (byId("browser").hidden || event.ctrlKey || event.metaKey || event.altKey) return undefined;
  const target = /** @type {HTMLElement} */ (event.target);
  if (target === controls.search && ["Enter", "Escape"].includes(event.key)) return () => target.blur();
  if (target.matches("input:not([type=checkbox])")) return diffView?.actionFor(event);
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = { j: () => step(1), k: () => step(-1), s: () => controls.search.select() };
  if (target.closest("#rows") || target === document.body) {
    Object.assign(actions, { arrowdown: actions.j, arrowup: actions.k });
  }
  return actions[event.key.toLowerCase()] ?? diffView?.actionFor(event);
}

addEventListener("hashchange", followAddress);
addEventListener("keydown", (event) => {
  // A quick key can arrive before the browser has told of the last change of address.
  followAddress();
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
for (const pane of ["answers", "beside"])
  byId(pane).addEventListener("click", (event) => diffView?.follow(event));
byId("copy").addEventListener("click", async () => {
  const quoted = list.listings.map(({ id }) => `--item='${id.replaceAll("'", "'\\''")}'`);
  await navigator.clipboard.writeText(quoted.join(" "));
  byId("copy").textContent = "Copied";
});
byId("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.colorScheme = (dataset.colorScheme ?? system) === "dark" ? "light" : "dark";
});
render();
readAllText().then(() => currentFilter().search && render());
