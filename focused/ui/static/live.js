// Keeps a page current: while the server says so, the page is fetched again and its [data-live] parts are replaced.

const RETRY = 3000;
const toast = document.querySelector("#toast");
// A form's token changes every second, which is no reason to replace the form.
const markup = (part) => part.outerHTML.replace(/name="token" value="[^"]*"/g, "");
const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, markup(part)]));
let polling, fading;
let version = 0;

export function say(text) {
  toast.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (toast.textContent = ""), 4000);
}

export function poll(wait) {
  clearTimeout(polling);
  if (wait) polling = setTimeout(refresh, document.hidden ? Math.max(wait, RETRY) : wait);
}

async function refresh() {
  const mine = version;
  const reply = await fetch(location.href).catch(() => null);
  if (!reply || reply.status >= 500) {
    say("The server does not answer. Trying again…");
    return poll(RETRY);
  }
  const page = await parse(reply);
  if (mine !== version) return; // a form has brought a newer page meanwhile
  if (reply.redirected) return location.replace(reply.url);
  show(page, reply.url);
}

export async function parse(reply) {
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

// Takes the live parts from this page. If it has other parts than the one on screen, the browser loads it whole.
export function show(page, url) {
  version++;
  if ([...shown.keys()].some((id) => !page.getElementById(id))) return location.replace(url);
  const held = [...shown.keys()].filter((id) => !replace(document.getElementById(id), page.getElementById(id)));
  poll(Number(page.body.dataset.poll) || (held.length && 500));
}

// False if the part must wait: a list that moved under the pointer or the keyboard would get the wrong page marked.
function replace(old, fresh) {
  if (shown.get(old.id) === markup(fresh)) return true;
  const inUse = old.querySelector(".verdicts :focus-visible") || (matchMedia("(hover)").matches && old.matches(":hover"));
  if (old.matches(":active:not(:has(:focus-visible))") || (old.matches("[data-hold]") && inUse)) return false;
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  const opened = old.querySelector("details")?.open;
  shown.set(old.id, markup(fresh));
  old.replaceWith(fresh);
  if (opened) fresh.querySelector("details")?.setAttribute("open", "");
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  return true;
}

poll(Number(document.body.dataset.poll));
