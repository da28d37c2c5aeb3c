// What scripts add to forms: confirmations, marks and answers without a page load, and single keys.

import { parse, poll, say, show } from "./live.js";

const sending = new Set(); // forms that have been sent, so that a double click sends nothing twice

function post(form, button, headers = {}) {
  const body = new URLSearchParams(new FormData(form, button));
  return fetch(form.action, { method: "POST", body, headers }).catch(() => null);
}

async function complain(reply) {
  const message = reply && (await parse(reply)).querySelector("[role=alert]")?.textContent;
  say(message || "That could not be saved. Reload the page, and try again.");
}

async function mark(form, button) {
  const reply = await post(form, button, { Prefer: "return=minimal" });
  if (reply?.status !== 204) return complain(reply);
  const marked = button.value !== "";
  for (const each of form.querySelectorAll("button")) {
    const pressed = marked && each === button;
    each.setAttribute("aria-pressed", pressed);
    each.value = pressed ? "" : each.dataset.value;
  }
  say(marked ? `Marked as ${button.textContent.toLowerCase()}.` : "The mark is taken back.");
  if (document.querySelector("#tabs")) poll(1);
}

// Sends a form, and shows the page that answers it in place. Meanwhile the style sheet shows which button it was.
async function swap(form, button) {
  document.body.dataset.pressed = button.id;
  const reply = await post(form, button);
  if (reply?.ok) {
    history.replaceState(null, "", reply.url);
    show(await parse(reply), reply.url);
  } else {
    await complain(reply);
  }
  delete document.body.dataset.pressed;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  // While one answer is on its way, another would be given for a page that the user has not seen.
  const busy = sending.has(form) || "pressed" in document.body.dataset;
  if (busy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  if (form.dataset.confirm) form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "confirmed", value: 1 }));
  sending.add(form);
  const send = form.matches("[data-mark]") ? mark : form.matches("[data-swap]") && swap;
  if (send) {
    event.preventDefault();
    send(form, event.submitter).finally(() => sending.delete(form));
  }
});

addEventListener("pageshow", () => sending.clear());

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const control = document.querySelector(`[aria-keyshortcuts~="${CSS.escape(event.key)}" i]`);
  if (control) event.preventDefault();
  control?.click();
});
