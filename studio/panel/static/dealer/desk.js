// The pit boss at the table: signed in on the spot, for one ruling.
import { call } from "../base/api.js";
import { button, el } from "../base/dom.js";
import { icon } from "../base/icons.js";
import { follow, latest } from "../base/live.js";
import { closeSheets, sheet, toast } from "../base/sheet.js";
import { signIn, whileActive } from "../base/signin.js";
import { has, t } from "../base/words.js";
import { labelOf, offers } from "./deeds.js";
import { rule } from "./ruling.js";

const OUTDATED = Symbol("the table is held for something else now");

export async function openDesk() {
  const session = await signIn(t("desk.sign-in"), { roles: ["supervisor"], once: true });
  if (!session) return;
  let present = true;
  const signOut = whileActive(session, () => ((present = false), closeSheets()));
  while (present) {
    const view = await call("/api/view"); // the stream may not have the last ruling yet
    const name = view.ok && await choose(view, session);
    if (!name) break;
    if (name === OUTDATED) continue;
    const ruled = await whileUnchanged(name, () => rule(name, latest(), session));
    if (!ruled) continue;
    // Where a card is still wanted, the next one can be keyed in on the same sign-in.
    const after = await call("/api/view");
    if (name !== "key-in" || !after.ok || !offers(after, name)) break;
  }
  signOut();
}

// A ruling is made on what the pit boss was shown. If play moves on meanwhile, they start again.
async function whileUnchanged(name, work) {
  const onRound = ["key-in", "mend", "void", "void-hand", "pick", "change-cards"].includes(name);
  const basis = ({ round, dealing_order: order, hold }) => JSON.stringify([round?.id, order, hold?.id]);
  const shown = basis(latest());
  const stop = follow((view) => {
    if (!onRound || basis(view) === shown || document.querySelector(".sheet.sending")) return;
    closeSheets();
    toast(t("refusal.not-now"));
  });
  try {
    return await work();
  } finally {
    stop();
  }
}

async function choose(view, session) {
  const { hold } = view;
  const found = hold?.reason === "supervisor-called" && (await call("/api/findings", { session })).shuffle;
  const applies = (name) => !view.needs_second.includes(name) || view.round?.phase === "result";
  const ways = [...new Set(hold?.ways_out.map(({ action }) => action))].filter(applies);
  const others = view.actions
    .filter(({ action, role }) => role === "supervisor" && !ways.includes(action) && applies(action))
    .map(({ action }) => action);
  const title = hold ? t(`hold.${hold.reason}`) : t("role.supervisor");
  let stop;
  return sheet(`${title} · ${session.person.name}`, (done) => {
    stop = follow((next) => next.seq > view.seq && next.hold?.id !== hold?.id && done(OUTDATED));
    const tile = (explained) => (name) => button([
      el("span", labelOf(view, name)),
      explained && has(`explain.${name}`) && el("small", t(`explain.${name}`)),
    ], () => done(name), explained ? null : "quiet", { "data-do": name });
    return el(".sheet-body.desk",
      found && el("p.notice", icon("warning"), el("span", el("b", t("desk.false-shuffle")), " ", found)),
      ways.length > 0 && [el("h3", t("desk.ways-out")), el(".tiles.ways", ways.map(tile(true)))],
      el("h3", t("desk.others")),
      el(".tiles", { class: !hold && "ways" }, others.map(tile(!hold))));
  }).finally(() => stop());
}
