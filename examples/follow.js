// Prints a table's events once each, in order. npm install mqtt; node follow.js URL TABLE [AFTER_SEQ]
const [url, table, after] = process.argv.slice(2);
const client = require("mqtt").connect(url), base = `studio/v1/${table}/`, ahead = new Map();
const newId = () => require("crypto").randomUUID(), sender = `follow-${newId()}`;
let epoch, last = after && Number(after), newest = 0;
client.on("error", (error) => console.error(error.message));
client.subscribe(["events", "state", `resent/${sender}`].map((leaf) => base + leaf), { qos: 1 });
client.on("message", (topic, payload) => {
  const message = JSON.parse(payload), isEvent = topic !== base + "state";
  if (message.epoch < (epoch ??= message.epoch)) return;
  if (message.epoch > epoch) { [epoch, last, newest] = [message.epoch, 0, 0]; ahead.clear(); }
  last ??= isEvent ? message.seq - 1 : message.seq;
  newest = Math.max(newest, message.seq);
  if (isEvent && message.seq > last) ahead.set(message.seq, payload.toString());
  while (ahead.has(last + 1)) { console.log(ahead.get(++last)); ahead.delete(last); }
});
setInterval(() => {
  const resend = { id: newId(), sender, type: "resend", from: last + 1, to: Math.min(newest, last + 1000) };
  if (client.connected && newest > last) client.publish(base + "commands", JSON.stringify(resend));
}, 1000);
