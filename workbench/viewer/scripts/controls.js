// The bar of filters. It offers only what this page's pull requests can be told apart by.

import { page } from "./data.js";
import { byId, element, present } from "./elements.js";
import { addressOf, compared, currentFilter, KINDS, ofKind, questionsIn } from "./filter.js";

/** @import { Listing } from "./data.js" */
/** @import { Filter } from "./filter.js" */

const MOST_VALUES = 60;
/** @type {Record<string, Partial<Filter>>} What a change to each menu clears. */
const DEPENDING_ON = { question: { label: "", said: "" }, instrument: { since: "" } };

/** @param {string[]} values */
function distinct(values) {
  return [...new Set(values)].filter(Boolean).sort(new Intl.Collator("en", { numeric: true }).compare);
}

/** @param {string} fact */
function valuesOf(fact) {
  return distinct(page.listings.map((listing) => listing.facts[fact]));
}

const FACTS = distinct(page.listings.flatMap((listing) => Object.keys(listing.facts)))
  .map((fact) => ({ fact, values: valuesOf(fact) }))
  .filter(({ values }) => values.length > 1 && values.length <= MOST_VALUES);

const KINDS_HERE = [...KINDS].filter(([show]) => {
  if (show === "fixed" || show === "broken") return page.instruments.length > 1;
  if (show === "wrong" && page.listings.some((listing) => Object.keys(listing.marks[0]?.given ?? {}).length))
    return true;
  const only = { ...currentFilter(), question: "", instrument: "", label: "", said: "", show };
  return ofKind(page.listings, only).length > 0;
});

export class Controls {
  /** @param {(changes: Partial<Filter>, how?: { quietly: boolean }) => void} change */
  constructor(change) {
    this.change = change;
    this.search = element("input", {
      id: "search",
      type: "search",
      placeholder: page.questions.length
        ? "Search diffs, reasons and evidence"
        : "Search diffs and descriptions",
      "aria-label": "Search",
    });
    // Only a search's first letter goes into the history, so that Back returns to where it began.
    this.search.addEventListener("input", () =>
      change({ search: this.search.value, pr: "" }, { quietly: Boolean(currentFilter().search) }),
    );
    this.menus = element("div", { style: "display: contents" });
    this.kinds = element("div", { class: "switch" });
    byId("filters").append(element("div", {}, this.menus, this.search), this.kinds);
  }

  /**
   * @param {Filter} filter
   * @param {Listing[]} listings Those that fit all of the filter but `show`.
   */
  show(filter, listings) {
    const focused = document.activeElement?.id;
    if (this.search.value !== filter.search) this.search.value = filter.search;
    this.menus.replaceChildren(...present(this.#menus(filter)));
    const link = (/** @type {string} */ show, /** @type {string} */ name) =>
      element(
        "a",
        { href: addressOf({ ...filter, show, pr: "" }), "aria-current": show === filter.show },
        `${name} `,
        element(
          "span",
          {},
          ofKind(listings, { ...filter, show })
            .filter((listing) => listing.counted)
            .length.toLocaleString("en"),
        ),
      );
    const isFiltered = addressOf({ ...filter, pr: "" }) !== addressOf({});
    this.kinds.replaceChildren(
      ...present([
        link("", "All"),
        ...KINDS_HERE.flatMap(([show, { name }]) => [
          link(show, name),
          show === "broken" && this.#sinceMenu(filter),
        ]),
        isFiltered && element("a", { href: addressOf({}) }, "✕ Clear"),
      ]),
    );
    if (focused?.startsWith("filter-")) document.getElementById(focused)?.focus();
  }

  /** @param {Filter} filter */
  #menus(filter) {
    const ids = questionsIn(filter);
    const labels = new Set(
      page.listings.flatMap(({ final, votes }) => ids.flatMap((id) => final[id] ?? votes[id])),
    );
    const said = new Set();
    for (const marks of page.listings.flatMap((listing) => listing.marks)) {
      for (const id of ids) marks?.given[id]?.forEach((label) => said.add(label));
    }
    const questions = page.questions.map((question) => question.id);
    return [
      page.instruments.length > 1 && this.#menu("Instrument", "instrument", page.instruments, filter),
      questions.length > 1 && this.#menu("Question", "question", questions, filter),
      labels.size > 1 && this.#menu("Label", "label", distinct([...labels]), filter),
      said.size > 0 && this.#menu("Answer", "said", distinct([...said]), filter),
      FACTS.length > 0 && this.#factMenu(filter),
    ];
  }

  /**
   * @param {string} name
   * @param {keyof Filter} key
   * @param {string[]} values
   * @param {Filter} filter
   */
  #menu(name, key, values, filter) {
    const options = values.map((value) => new Option(value, value, false, value === filter[key]));
    const menu = element("select", {
      id: `filter-${key}`,
      "data-set": key !== "since" && Boolean(filter[key]),
    });
    menu.append(...(key === "since" ? [] : [new Option("any", "")]), ...options);
    const cleared = DEPENDING_ON[key];
    menu.addEventListener("change", () => this.change({ ...cleared, [key]: menu.value, pr: "" }));
    return element("label", {}, `${name} `, menu);
  }

  /** @param {Filter} filter */
  #sinceMenu(filter) {
    const { now, then } = compared(filter);
    const others = page.instruments.filter((name) => name !== now);
    return this.#menu(`in ${now}, against`, "since", others, { ...filter, since: then });
  }

  /** @param {Filter} filter */
  #factMenu(filter) {
    const menu = element(
      "select",
      { id: "filter-fact", "data-set": Boolean(filter.fact) },
      new Option("any", '["", ""]'),
    );
    for (const { fact, values } of FACTS) {
      const options = values.map((value) => {
        const isChosen = fact === filter.fact && value === filter.value;
        return new Option(`${fact} = ${value}`, JSON.stringify([fact, value]), false, isChosen);
      });
      menu.append(element("optgroup", { label: fact }, ...options));
    }
    menu.addEventListener("change", () => {
      const [fact, value] = JSON.parse(menu.value);
      this.change({ fact, value, pr: "" });
    });
    return element("label", {}, "Fact ", menu);
  }
}
