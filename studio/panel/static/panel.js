import { fieldElement, fieldsFor, readForm } from "./form.js";
import { place, sentence, spoken } from "./words.js";

const SUITS = { S: "♠", H: "♥", D: "♦", C: "♣" };
const STALE_MS = 1500;
const DOUBLE_TAP_MS = 400;
const $ = (id) => document.getElementById(id);
let view, staleTimer, shownActions, lastTap = -Infinity;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function cardElement(card) {
  if (!card) return element("span", "??", "card");
  const face = card[0].replace("T", "10") + SUITS[card[1]];
  return element("span", face, "HD".includes(card[1]) ? "card red" : "card");
}

function handElement(hand) {
  const item = element("li", place(hand) + (hand.total === undefined ? "" : ` (${hand.total})`));
  item.append(...hand.cards.map(cardElement));
  return item;
}

// Returns what went wrong, or "".
async function send(name, hold, { details, by, second } = {}) {
  const body = { id: crypto.randomUUID(), name, details: { ...details, hold }, by, second };
  try {
    const response = await fetch("/api/action", { method: "POST", body: JSON.stringify(body) });
    const answer = await response.json();
    return answer.ok ? "" : spoken(answer.error);
  } catch {
    return "The table did not answer";
  }
}

// A second tap could land on the button that has just taken the first one's place.
function isDoubleTap(event) {
  if (event.timeStamp - lastTap < DOUBLE_TAP_MS) return true;
  lastTap = event.timeStamp;
  return false;
}

async function tap(way, event) {
  if (isDoubleTap(event)) return;
  const hold = view.hold?.id;
  const fields = Object.entries(fieldsFor(way, view));
  $("error").textContent = fields.length ? "" : await send(way.action, hold);
  if (!fields.length) return;
  const form = $("ask").querySelector("form");
  form.querySelector("h2").textContent = spoken(way.action);
  $("fields").replaceChildren(...fields.map(([name, kind]) => fieldElement(name, kind)));
  $("ask-error").textContent = "";
  form.onsubmit = async (submit) => {
    submit.preventDefault();
    if (form.inert) return;
    form.inert = true;
    $("ask-error").textContent = await send(way.action, hold, readForm(form));
    form.inert = false;
    if (!$("ask-error").textContent) $("ask").close();
  };
  $("ask").showModal();
}

function button(way) {
  const text = spoken(way.action) + (way.role === "dealer" ? "" : ` (${way.role})`);
  const made = element("button", text, way.action === view.tap ? "main" : "");
  made.onclick = (event) => tap(way, event);
  return made;
}

function draw() {
  const { round, hold } = view;
  document.body.classList.toggle("held", Boolean(hold));
  $("prompt").textContent = sentence(view.prompt);
  $("detail").textContent = Object.entries(hold?.detail ?? {})
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join("; ");
  $("strip").textContent = [
    view.table,
    view.test && "TEST",
    round && `round ${round.number}`,
    view.dealer?.name,
    view.shoe && `${view.shoe.cards_left} cards left`,
    view.broker ? "broker connected" : `NO BROKER (${view.unsent} unsent)`,
    ...view.alarms.map((alarm) => `ALARM: ${alarm.reason}`),
    view.badge && `badge: ${view.badge.name}`,
  ].filter(Boolean).join(" · ");
  const pocket = (round?.pocket ?? null) === null ? [] : [element("li", round.pocket, "card")];
  $("hands").replaceChildren(...(round?.hands ?? []).map(handElement), ...pocket);
  $("no-supervisor").hidden = view.staff.some((person) => person.role === "supervisor");
  const actions = JSON.stringify([view.actions, view.tap]);
  if (actions !== shownActions) $("actions").replaceChildren(...view.actions.map(button));
  shownActions = actions;
}

function follow() {
  const stream = new EventSource("/api/stream");
  stream.onmessage = (message) => {
    view = JSON.parse(message.data);
    $("stale").hidden = true;
    clearTimeout(staleTimer);
    staleTimer = setTimeout(() => { $("stale").hidden = false; }, STALE_MS);
    draw();
  };
  stream.onerror = () => {
    stream.close();
    setTimeout(follow, 500);
  };
}

$("cancel").onclick = () => $("ask").close();
$("ask").onclose = () => $("fields").replaceChildren(); // no PIN stays on the page
follow();
