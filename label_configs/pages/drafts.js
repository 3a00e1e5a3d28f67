// Unfinished work, and the time spent on it. It is kept in the browser until the server has it.

import { currentResult, textRegion } from "./editor.js";
import { call } from "./server.js";

const PAUSE = 500;
const RETRY = 5000;

export class Draft {
  #timer;
  #seconds;
  #visibleSince = null;
  #closed = false;

  constructor(screen, { onSaved, onUnsent, onRefused }) {
    Object.assign(this, { assignment: screen.assignment, onSaved, onUnsent, onRefused });
    this.key = `draft ${location.pathname}${screen.assignment}`;
    const kept = JSON.parse(localStorage.getItem(this.key));
    // What is kept here is out of date if the screen has since been answered elsewhere.
    const stored = screen.draft ?? screen.answer ?? { result: [] };
    this.unsent = kept !== null && kept.seconds >= (screen.answer?.lead_time ?? 0);
    this.result = this.unsent ? kept.result : stored.result;
    this.#seconds = Math.max(kept?.seconds ?? 0, stored.lead_time ?? 0);
  }

  // The clock runs only while the page is in view.
  tick() {
    const now = performance.now();
    this.#seconds += (now - (this.#visibleSince ?? now)) / 1000;
    this.#visibleSince = document.hidden ? null : now;
    return Math.round(this.#seconds * 10) / 10;
  }

  changed() {
    if (this.#closed) return;
    this.result = currentResult();
    this.unsent = true;
    localStorage.setItem(this.key, JSON.stringify({ result: this.result, seconds: this.tick() }));
    this.#saveIn(PAUSE);
  }

  async save() {
    clearTimeout(this.#timer);
    if (this.#closed) return;
    const result = this.result;
    try {
      await call("PUT", this.assignment, "/draft", { result: this.unsent ? result : null, seconds: this.tick() });
      if (this.#closed || result !== this.result) return;
      if (this.unsent) localStorage.removeItem(this.key);
      this.unsent = false;
      this.onSaved();
    } catch (error) {
      if (this.#closed || !this.unsent) return;
      this.onUnsent();
      if (error.final) this.onRefused(error);
      else this.#saveIn(RETRY);
    }
  }

  async submit(skipReason = null) {
    this.changed();
    // A draft that reached the server after its answer would be shown in the answer's place.
    this.close();
    const skipped = skipReason !== null;
    const result = skipped ? [...this.result, textRegion("skip_reason", skipReason)] : this.result;
    try {
      const reply = await call("PUT", this.assignment, "/answer", { result, skipped, seconds: this.tick() });
      localStorage.removeItem(this.key);
      return reply;
    } catch (error) {
      this.#closed = false;
      this.save();
      throw error;
    }
  }

  close() {
    clearTimeout(this.#timer);
    this.#closed = true;
  }

  #saveIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), milliseconds);
  }
}
