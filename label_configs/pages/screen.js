// The labelling page: one screen at a time, and the bar beneath it.

import { Draft } from "./drafts.js";
import { display } from "./editor.js";
import * as questions from "./questions.js";
import { call } from "./server.js";

const $ = (id) => document.getElementById(id);
const forms = new Map();
let screen, draft;

// One thing at a time: a double click must not submit twice, nor answer the next screen unseen.
async function act(action) {
  if ("busy" in document.body.dataset) return;
  document.body.dataset.busy = "";
  $("problem").hidden = true;
  try {
    await action();
  } catch (error) {
    complain(error);
  }
  delete document.body.dataset.busy;
}

function complain(error) {
  $("problem").textContent = error.message;
  $("problem").hidden = false;
}

async function show(reply) {
  if (reply.screen === null) {
    location.assign(location.pathname);
    return new Promise(() => {});
  }
  const { list, assignment } = reply.screen;
  const arrived = !forms.has(list);
  const justWelcomed = location.search === "?welcomed";
  if (arrived) forms.set(list, await call("GET", assignment, "/form"));
  draft?.close();
  screen = reply.screen;
  draft = new Draft(screen, { onSaved: showState, onUnsent: showUnsent, onRefused: complain });
  await display(forms.get(list).config, screen.data, draft.result);
  draft.tick();
  if (draft.unsent) draft.save();
  history.replaceState(null, "", `?screen=${encodeURIComponent(assignment)}`);
  document.body.dataset.screen = assignment;
  showBar();
  questions.begin();
  focusItem();
  if (arrived && !justWelcomed && !screen.finished && !screen.draft) introduce();
}

function showBar() {
  const { answer, position, total, finished, data } = screen;
  $("position").textContent = `${position} of ${total}`;
  Object.assign($("progress"), { max: total, value: finished });
  $("back").disabled = !screen.previous;
  $("forward").disabled = !answer;
  $("unskip").hidden = !answer?.was_cancelled;
  $("skip").hidden = Boolean(answer?.was_cancelled) || !data.questions.length;
  $("submit").disabled = false;
  const verb = answer && !answer.was_cancelled ? "Update" : "Submit";
  $("submit").textContent = data.questions.length ? verb : "Continue";
  showState();
}

function showState() {
  const { answer } = screen;
  const reason = answer?.result.find((region) => region.from_name === "skip_reason")?.value.text[0];
  const altered = answer && essence(answer.result) !== essence(draft.result);
  let text = draft.result.length ? "Draft saved" : "";
  if (answer) text = reason ? `Skipped: ${reason}` : "Submitted";
  if (altered) text = `Changed: press ${$("submit").textContent} to record it`;
  $("state").textContent = text;
  $("state").classList.toggle("attention", Boolean(altered));
}

function showUnsent() {
  $("state").textContent = "Not sent yet; kept in this browser";
  $("state").classList.add("attention");
}

function essence(result) {
  const parts = result.filter((region) => region.from_name !== "skip_reason");
  return String(parts.map(({ from_name, value }) => `${from_name} ${value.choices ?? value.text}`.trim()).sort());
}

// Space, Page Down and the arrows then scroll the pull request.
function focusItem() {
  Object.assign(document.querySelector(".wb-item"), { tabIndex: -1 }).focus({ preventScroll: true });
}

function introduce() {
  openGuide(`A new round: ${screen.total} screen${screen.total === 1 ? "" : "s"}`, "intro");
}

function openGuide(title = "Instructions", kind = "") {
  $("guide-title").textContent = title;
  $("codebook").innerHTML = forms.get(screen.list).codebook;
  $("guide").className = kind;
  $("guide").showModal();
}

async function submit() {
  questions.pointOutMissing();
  await show(await draft.submit());
}

async function skip() {
  await show(await draft.submit($("reason").value));
  $("reason").value = "";
}

async function go(assignment) {
  await draft.save();
  await show(assignment ? await call("GET", assignment) : { screen: null });
}

$("submit").onclick = (event) => event.detail < 2 && act(submit);
$("back").onclick = () => act(() => go(screen.previous));
$("forward").onclick = () => act(() => go(screen.following));
$("unskip").onclick = () => act(async () => show(await call("DELETE", screen.assignment, "/answer")));
$("help").onclick = () => openGuide();
$("skip").onclick = () => $("skipping").showModal();
$("stay").onclick = () => $("skipping").close();
$("skipping").onsubmit = () => void act(skip);
for (const button of document.querySelectorAll(".reasons button")) {
  button.onclick = () => Object.assign($("reason"), { value: button.textContent }).focus();
}

// The editor takes the change in after this listener has run.
$("editor").addEventListener("input", () => setTimeout(edited), true);
$("editor").addEventListener("click", ({ target, isTrusted }) => {
  if (!target.matches(".wb-question input")) return;
  if (isTrusted) questions.markAfter(target.closest(".wb-question"));
  else delete target.closest(".wb-question").dataset.missing;
  setTimeout(edited);
}, true);

function edited() {
  if ("busy" in document.body.dataset) return;
  $("problem").hidden = true;
  $("state").textContent = "";
  draft.changed();
}

document.addEventListener("visibilitychange", () => (document.hidden ? draft?.save() : draft?.tick()));

const KEYS = {
  j: () => questions.move(1),
  k: () => questions.move(-1),
  e: () => document.querySelector(".wb-evidence textarea")?.focus(),
  "?": () => $("help").click(),
  ArrowLeft: () => $("back").click(),
  ArrowRight: () => $("forward").click(),
};
for (let number = 0; number <= 9; number++) KEYS[number] = () => questions.choose(number);

// Every key stops here. The editor's own bindings would undo, delete and toggle answers unasked.
addEventListener("keydown", (event) => {
  event.stopPropagation();
  if (!screen || event.isComposing || document.querySelector("dialog[open]")) return;
  const command = event.ctrlKey || event.metaKey;
  const typing = event.target.matches("textarea");
  let action = typing || command || event.altKey ? undefined : KEYS[event.key];
  if (event.key === "Enter" && command) action = () => act(submit);
  if (event.key === "Escape") action = focusItem;
  if (!action) return;
  event.preventDefault();
  if (!event.repeat && !("busy" in document.body.dataset)) action();
}, true);

act(async () => show(await call("GET", $("editor").dataset.first)));
