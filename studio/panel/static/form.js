// Asks for what an action needs beyond its name: details, and who vouches for it.

const REASONS = ["missed-scan", "wrong-read", "dealer-error", "card-exposed", "damaged-cards",
  "device-fault", "server-fault", "integrity", "checked-on-video", "commissioning", "other"];
const NO_SPINS = ["same-direction", "too-few-laps", "ball-out", "ball-stuck", "foreign-object"];
const EDIT = { op: ["replace", "insert", "remove"], position: "number", card: "text" };
const HAND = { seat: "number", hand: "number" };
const LABELS = { op: "Change", by: "Who", by_pin: "PIN", second: "Second person",
  second_pin: "Their PIN" };
const BADGE = "(badge just scanned)";

// Each field is an input's type, or a list of choices.
export function fieldsFor({ action, role }, view) {
  const wheel = "double_zero" in view.rules;
  const people = [...view.staff.map((person) => person.id), BADGE];
  const fields = {
    "new-cards": { batch: "text", colour: "text" },
    "no-spin": { reason: NO_SPINS },
    "key-in": wheel ? { pocket: "text" } : { card: "text" },
    "swap-card": { card: "text" },
    pick: { source: Object.keys(view.hold?.detail.readings ?? {}) },
    mend: EDIT,
    "void-hand": HAND,
    correct: wheel ? { pocket: "text" } : { ...EDIT, ...HAND },
  }[action] ?? {};
  const signs = role !== "dealer" || action === "take-over" || view.prompt.key === "sign-in";
  return {
    ...fields,
    ...(role === "supervisor" && { reason: REASONS, note: "text" }),
    ...(signs && { by: people, by_pin: "password" }),
    ...(["correct", "void-settled"].includes(action) && { second: people, second_pin: "password" }),
  };
}

export function fieldElement(name, kind) {
  const input = document.createElement(Array.isArray(kind) ? "select" : "input");
  if (Array.isArray(kind)) input.append(...kind.map((choice) => new Option(choice)));
  else Object.assign(input, { type: kind, autocomplete: "off" });
  input.name = name;
  const label = document.createElement("label");
  label.append(LABELS[name] ?? name[0].toUpperCase() + name.slice(1), input);
  return label;
}

export function readForm(form) {
  const filled = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  const { by, by_pin, second, second_pin, op, position, ...details } = filled;
  for (const key of ["seat", "hand", "pocket"]) {
    if (/^(0|[1-9]\d*)$/.test(details[key])) details[key] = Number(details[key]);
  }
  if (position) details.edits = [{ op, position: Number(position), card: details.card }];
  const credential = (staff, pin) => staff && (staff === BADGE ? { badge: true } : { staff, pin });
  return { details, by: credential(by, by_pin), second: credential(second, second_pin) };
}
