// Corrects or voids a settled round: the change, its preview, a reason, and a second person.
import { act, call } from "../base/api.js";
import { card } from "../base/cards.js";
import { button, choices, el, fill } from "../base/dom.js";
import { icon } from "../base/icons.js";
import { askText } from "../base/keyboard.js";
import { latest } from "../base/live.js";
import { pickCard, pickOne, pickPocket } from "../base/pickers.js";
import { sheet, toast } from "../base/sheet.js";
import { signIn, signOut } from "../base/signin.js";
import { refusalText, t } from "../base/words.js";
import { felt, handName } from "./felt.js";
import { reasons } from "./parts.js";

const LONGEST_NOTE = 200;

export function voidSettled(told, session) {
  const after = el(".cloth", el("p.headline", t("office.stakes-back")));
  return confirm("void-settled", t("office.void"), told, {}, after, session);
}

export async function correct(told, session) {
  const title = t("office.correct");
  const review = (details, after) => confirm("correct", title, told, details, felt(after), session);
  const preview = (details) =>
    call("/api/preview", { session, body: { name: "correct", details: { round: told.story.round.id, ...details } } });
  if (told.pocket == null) return editCards(told, preview, review);
  const pocket = await pickPocket(t("office.true-pocket"), latest().pockets);
  if (pocket === null) return;
  const after = await preview({ pocket });
  return after.ok ? review({ pocket }, after) : toast(refusalText(after.error));
}

function editCards(told, preview, review) {
  const [order, outcome, foot] = [el(".order"), el("div"), el(".sheet-foot")];
  const seats = told.hands.filter(({ to }) => to.startsWith("seat:"));
  const edits = [];
  let dead = null;
  let finish;

  function cardsNow() {
    const cards = told.dealing_order.map((laid) => ({ code: laid.card }));
    for (const { op, position, card: code } of edits) {
      cards.splice(position - 1, op === "insert" ? 0 : 1, ...(code ? [{ code, changed: true }] : []));
    }
    return cards;
  }

  async function edit(position, op) {
    op ??= await pickOne(t("office.card-at", { position }),
      ["replace", "insert", "remove"].map((each) => [each, t(`office.edit.${each}`)]));
    const code = op && op !== "remove" ? await pickCard(t(`office.edit.${op}`)) : undefined;
    if (!op || code === null) return;
    edits.push({ op, position, card: code });
    draw();
  }

  async function killHand() {
    const at = await pickOne(t("office.void-hand"), seats.map((hand, index) => [index, handName(hand)]));
    if (at === null) return;
    dead = { seat: Number(seats[at].to.split(":")[1]), hand: seats[at].hand ?? 1 };
    draw();
  }

  function undo() {
    if (dead) dead = null;
    else edits.pop();
    draw();
  }

  async function draw() {
    const [cards, details] = [cardsNow(), { edits: [...edits], ...dead }];
    const untouched = !edits.length && !dead;
    fill(order,
      cards.map(({ code, changed }, index) => button(
        [card(code), el("small", changed && icon("check"), index + 1)], () => edit(index + 1), "bare",
        { "data-position": index + 1, "data-changed": changed })),
      button(icon("plus"), () => edit(cards.length + 1, "insert"), "quiet", { "aria-label": t("office.add-card") }));
    fill(foot);
    const after = untouched ? told : await preview(details);
    if (JSON.stringify(details) !== JSON.stringify({ edits, ...dead })) return;
    fill(outcome, after.ok ? felt(after) : el("p.error", { role: "alert" }, refusalText(after.error)));
    fill(foot,
      button(t("office.undo"), undo, null, { disabled: untouched, "data-do": "undo" }),
      seats.length > 0 && button(t("office.void-hand"), killHand, null, { "data-do": "void-hand" }),
      button(t("office.next"), async () => (await review(details, after)) && finish(), "primary",
        { disabled: untouched || !after.ok, "data-do": "next" }));
  }

  return sheet(t("office.correct"), (done) => {
    finish = done;
    draw();
    return [el(".sheet-body", el("h3", t("office.order")), order, outcome), foot];
  });
}

function confirm(action, title, told, details, after, session) {
  const { id: round, number } = told.story.round;
  let reason, note;
  return sheet(`${title} · ${t("office.round", { number })}`, (done) => {
    const noted = el("q.clipped", { hidden: true });
    const sign = button(t("office.second"), submit, "primary", { disabled: true, "data-do": "sign" });
    let tap = crypto.randomUUID();

    async function write() {
      note = (await askText(t("office.note"), { text: note, longest: LONGEST_NOTE })) ?? note;
      fill(noted, note).hidden = !note;
    }

    async function submit() {
      const second = await signIn(t("office.second"), { once: true, except: session.person.id });
      if (!second) return;
      const answer = await act(action, { ...details, round, reason, note: note || undefined }, { by: session, second, id: tap });
      signOut(second);
      if (answer.ok) return done(true);
      // With no answer the ruling may stand, and the same id keeps it from being made twice.
      if (answer.status) tap = crypto.randomUUID();
      toast(refusalText(answer.error));
    }

    return [
      el(".sheet-body.compare",
        el(".column", el("h3", t("office.before")), felt(told)),
        el(".column.after", el("h3", t("office.after")), after)),
      el(".why", el("h3", t("office.reason")), choices(reasons(), null, (chosen) => ((reason = chosen), (sign.disabled = false)))),
      el(".sheet-foot", button(t("office.note"), write, null, { "data-do": "note" }), noted, sign),
    ];
  });
}
