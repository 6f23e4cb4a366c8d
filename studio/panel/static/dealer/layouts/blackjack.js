import { el } from "../../base/dom.js";
import { t } from "../../base/words.js";
import { arc, cards, row, score, tag } from "../hands.js";

const TONES = { blackjack: "won", win: "won", lose: "lost", bust: "lost", void: "lost" };

export function draw(scene) {
  const seatHand = (hand, seat) => {
    const word = wordFor(scene, hand, seat);
    const settled = word in TONES || ["stand", "push"].includes(word);
    return [
      el("b.score", settled ? hand.total : score(hand)),
      tag(word, TONES[word]),
      cards(scene, hand, "stack"),
    ];
  };
  return [arc(scene, seatHand), el(".house", row(scene, "dealer"))];
}

function wordFor({ result }, hand, seat) {
  const settled = result?.seats.find((each) => each.seat === seat)?.hands[hand.hand - 1];
  if (settled) return settled.outcome;
  return hand.total > 21 && !hand.actions.includes("void") ? "bust" : hand.actions.at(-1);
}

export function outcome({ dealer: { cards: held, total } }) {
  if (total === 21 && held.length === 2) return t("outcome.dealer-blackjack");
  return t(total > 21 ? "outcome.dealer-busts" : "outcome.dealer-has", { total });
}
