// The list of past searches under the search box. The server writes its markup, so nothing is escaped here.

const box = document.querySelector("#ask [name=q]");
const list = document.querySelector("#suggestions");
let latest = 0;

function show(visible) {
  list.hidden = !visible;
  box.setAttribute("aria-expanded", visible);
  select(null);
}

function select(option) {
  list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  option?.setAttribute("aria-selected", true);
  option?.scrollIntoView({ block: "nearest" });
  box.setAttribute("aria-activedescendant", option?.id ?? "");
}

function close() {
  latest++;
  show(false);
}

async function suggest() {
  const mine = ++latest;
  // The query whose results are shown does not narrow the list, until it is edited.
  const typed = box.value === box.defaultValue ? "" : box.value;
  const reply = await fetch(`${box.dataset.source}?${new URLSearchParams({ q: typed })}`).catch(() => null);
  const markup = reply?.ok && !reply.redirected ? await reply.text() : "";
  if (mine !== latest) return;
  list.innerHTML = markup;
  show(list.children.length > 0);
}

function onKey(event) {
  if (event.isComposing) return;
  const options = [...list.children];
  const chosen = list.querySelector("[aria-selected]");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    if (list.hidden) suggest();
    else select(chosen ? options[options.indexOf(chosen) + step] : options.at(step > 0 ? 0 : -1));
  } else if (event.key === "Enter" && chosen) {
    event.preventDefault();
    chosen.click();
  } else if (event.key === "Escape") {
    close();
  }
}

if (box) {
  for (const kind of ["focus", "click", "input"]) box.addEventListener(kind, suggest);
  box.addEventListener("input", () => select(null));
  box.addEventListener("keydown", onKey);
  box.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the box would close it before the click
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
  if (document.activeElement === box) suggest();
}
