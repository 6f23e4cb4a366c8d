// The round's cards in dealing order, to insert into, replace and remove. Resolves to { edits }.
import { card } from "../base/cards.js";
import { button, el, fill } from "../base/dom.js";
import { icon } from "../base/icons.js";
import { pickCard } from "../base/pickers.js";
import { sheet } from "../base/sheet.js";
import { capital, placeName, t } from "../base/words.js";

function applied(order, edits) {
  const cards = [...order];
  for (const { op, position, card: code } of edits) {
    cards.splice(position - 1, op === "insert" ? 0 : 1, ...(op === "remove" ? [] : [{ card: code }]));
  }
  return cards;
}

export function editCards(view, proposed = []) {
  const edits = [...proposed];
  let chosen = null;
  const list = el(".order");
  const foot = el(".sheet-foot");

  async function edit(op, position) {
    const code = op === "remove" ? undefined : await pickCard(t("ask.card"));
    if (code === null) return;
    edits.push({ op, position, card: code });
    chosen = null;
    draw();
  }

  function draw() {
    const cards = applied(view.dealing_order, edits);
    const choose = (position) => () => ((chosen = position), draw());
    const tool = (op) => button(t(`mend.${op}`), () => edit(op, chosen), null, { "data-do": op, disabled: !chosen });
    list.classList.toggle("many", cards.length > 19);
    fill(list,
      cards.map(({ to, card: code }, index) =>
        button([card(code), el("small", to ? capital(placeName(to)) : t("mend.new"))], choose(index + 1), !to && "new",
          { "aria-pressed": String(chosen === index + 1), "data-position": index + 1 })),
      button([icon("plus"), el("small", t("mend.append"))], () => edit("insert", cards.length + 1), "quiet",
        { "data-do": "append" }));
    fill(foot, ["insert", "replace", "remove"].map(tool),
      button(t("mend.undo"), () => (edits.pop(), choose(null)()), "quiet", { "data-do": "undo", disabled: !edits.length }),
      button(t("mend.preview"), () => finish({ edits }), "primary", { "data-do": "preview", disabled: !edits.length }));
  }

  let finish;
  return sheet(t("action.mend"), (done) => {
    finish = done;
    draw();
    return [el(".sheet-body", el("p.explain", t(proposed.length ? "mend.proposed" : "mend.how")), list), foot];
  });
}
