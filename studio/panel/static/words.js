// The prompts, in English.

export const spoken = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("-", " ");
export const place = ({ to, hand }) => to.replace(":", " ") + (hand > 1 ? `, hand ${hand}` : "");

const PROMPTS = {
  hold: (p) => `On hold: ${spoken(p.reason)}`,
  "device-lost": (p) => `Reconnect the ${p.device}`,
  closed: () => "The table is closed",
  paused: () => "The table is paused",
  "sign-in": () => "Sign in: tap Take over",
  inspect: () => "Inspect the table and the shoe",
  "new-cards": () => "Bring new cards",
  check: (p) => `Check the cards: ${p.counted} of ${p.expected}`,
  count: (p) => `Scan the cards that are left: ${p.counted} of ${p.expected}`,
  shuffle: () => "Shuffle and cut",
  "show-first-card": () => "Show the first card",
  burn: (p) => `Burn ${p.count} more`,
  "no-server": () => "Waiting for the game server",
  "wait-for-wheel": () => "Waiting for the wheel",
  "next-round": () => "The next round is coming",
  pickup: () => "Pick up the cards",
  "pickup-and-shuffle": () => "Pick up the cards and shuffle",
  betting: () => "Place your bets",
  deal: (p) => `Card to ${place(p)}${p.face_up ? "" : ", face down"}`,
  deciding: (p) => `Waiting for seat ${p.seats.join(", ")}`,
  "insurance-open": () => "Insurance is open",
  "play-open": () => "Players are deciding",
  "confirm-deal": () => "Confirm the deal",
  reveal: () => "Turn up the cards",
  respin: () => "No spin: spin again",
  spinning: () => "The ball is spinning",
  "confirm-result": () => "Confirm the result",
};

export function sentence(prompt) {
  const text = PROMPTS[prompt.key]?.(prompt) ?? spoken(prompt.key);
  return prompt.scan_again ? `Scan again. ${text}` : text;
}
