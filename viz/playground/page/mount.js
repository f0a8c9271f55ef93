// The playground in an element. `host.ask(request)` promises Python's reply.

import { enableDragging } from "./drag.js";
import { enableIndenting } from "./indent.js";
import { morph } from "./morph.js";

const NARROW = 640; // pixels
const TYPING = 450; // milliseconds without a key, after which a text is sent

export function mount(element, host) {
  const root = Object.assign(document.createElement("div"), { className: "arcgrad-play" });
  root.tabIndex = -1;
  element.append(root);
  const queue = [];
  const earlier = {}; // for each view, the addresses that Undo goes back to
  const problems = new Map();
  let address = host.address;
  let view, isBusy, lastGesture, repeating, typing;

  const isNarrow = () => root.clientWidth > 0 && root.clientWidth < NARROW;
  const all = (selector) => root.querySelectorAll(selector);
  const words = () => root.firstChild?.dataset ?? {};

  // One request is in flight at a time, and of a gesture's only the latest waits.
  function send(action) {
    if (action.gesture && action.gesture === queue.at(-1)?.gesture) queue.pop();
    queue.push(action);
    if (!isBusy) work();
  }

  async function work() {
    isBusy = true;
    root.ariaBusy = "true";
    while (queue.length) await perform(queue.shift());
    isBusy = false;
    root.ariaBusy = "false";
  }

  async function perform({ gesture, from, ...action }) {
    if (from) action.value = from.defaultValue; // as it is once the earlier requests are done
    if (action.control === "link") return copyLink();
    if (action.control === "undo") action.value = earlier[view]?.pop();
    if (action.control === "undo" && !action.value) return;
    const dark = matchMedia("(prefers-color-scheme: dark)").matches;
    const request = { address, narrow: isNarrow(), lang: navigator.language, dark, ...action };
    const reply = await host.ask(request).catch(() => ({ problem: words().lost }));
    if (reply.restarted) {
      reply.problem = words().stuck;
      if (action.control) queue.unshift({});
      else if (!root.firstChild) queue.unshift({ address: "" }); // it is the link that hangs
    }

    if (reply.edit && reply.address !== address && !(gesture && gesture === lastGesture)) {
      earlier[view] = [...(earlier[view] ?? []).slice(-99), address];
    }
    if (reply.html) show(reply);
    if (reply.edit) lastGesture = gesture;
    if (reply.file) save(reply.file);
    if (reply.problem) stop();
    if (action.control) forget(action.control);
    if (reply.problem) problems.set(slotOf(action.control), reply.problem);
    decorate();
    if (reply.edit && !action.dragging && !repeating) retry();
    if (repeating && gesture === repeating.gesture) {
      setTimeout(() => gesture === repeating?.gesture && send(repeating), repeating.pause);
    }
  }

  function show(reply) {
    ({ address, view } = reply);
    const fresh = document.createElement("template");
    fresh.innerHTML = reply.html;
    const guesses = [...all(".guess")];
    const place = guesses.indexOf(document.activeElement);
    const hadFocus = root.contains(document.activeElement);
    morph(root, document.adoptNode(fresh.content));
    if (hadFocus && !root.contains(document.activeElement)) {
      (all(".guess")[place] ?? root).focus({ preventScroll: true });
    }
    host.shown?.(address, root.firstChild);
  }

  // A button has no place of its own for a complaint.
  function slotOf(control) {
    return [...all(".problem")].some((slot) => slot.dataset.problem === control) ? control : "";
  }

  // A complaint stays for as long as the text that it is about.
  function forget(control) {
    const typed = [...all("input, textarea")].filter((x) => x.value !== x.defaultValue);
    for (const slot of problems.keys()) {
      if (slot === control || !typed.some((x) => x.dataset.control === slot)) problems.delete(slot);
    }
  }

  // An edit may be what a refused text was waiting for, as a formula waits for its arrays.
  function retry() {
    for (const { dataset, value } of all("input")) {
      const problem = problems.get(dataset.control);
      if (problem && problem !== words().stuck) send({ control: dataset.control, value });
    }
  }

  function decorate() {
    for (const slot of all(".problem")) {
      const text = problems.get(slot.dataset.problem) ?? "";
      if (slot.textContent !== text) slot.textContent = text;
    }
    for (const menu of problems.size ? all("select") : []) {
      menu.value = menu.querySelector("[selected]")?.value;
    }
    for (const button of all("[data-repeat]")) button.ariaPressed = String(Boolean(repeating));
    for (const button of all("[data-control=undo]")) button.ariaDisabled = String(!earlier[view]?.length);
  }

  function stop() {
    repeating = null;
    decorate();
  }

  function save({ name, text }) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  async function copyLink() {
    const link = new URL(`#${address}`, location.href).href;
    try {
      await navigator.clipboard.writeText(link);
      root.querySelector("[data-control=link]").textContent = words().copied;
    } catch {
      prompt("", link); // a page on plain http has no clipboard
    }
  }

  function commit(input) {
    clearTimeout(typing?.timer);
    typing = null;
    input.gesture ??= {};
    send({ control: input.dataset.control, value: input.value, gesture: input.gesture });
  }

  // What was typed belongs to the state before the next control changes that.
  function finishTyping() {
    if (typing) commit(typing.input);
    for (const input of all("input, textarea")) input.isTyping = false;
  }

  root.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button) finishTyping();
    else {
      if (event.target.closest(".stage svg")) send({ control: "pick", value: "" });
      return;
    }
    const { control, repeat } = button.dataset;
    const wasRepeating = repeating;
    if (!["lang", "theme", "download", "link"].includes(control)) stop();
    if (!repeat) return send({ control, value: button.value });
    if (wasRepeating) return;
    repeating = { control, gesture: {}, pause: Number(repeat) };
    send(repeating);
  });

  root.addEventListener("input", ({ target: input }) => {
    if (input.type === "range") {
      input.gesture ??= {};
      send({ control: input.dataset.control, value: input.value, gesture: input.gesture, dragging: true });
    } else if (!input.matches("select")) {
      input.isTyping = true;
      clearTimeout(typing?.timer);
      // Half a guess would give the answer away.
      if (!input.matches(".guess")) typing = { input, timer: setTimeout(() => commit(input), TYPING) };
    }
  });

  root.addEventListener("change", ({ target: input }) => {
    if (input.matches("select")) finishTyping();
    if (input.isConnected && (input.value || !input.matches(".guess"))) commit(input);
    input.isTyping = false;
    input.gesture = null;
  });

  root.addEventListener("keydown", (event) => {
    const input = event.target;
    const hasCommand = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && hasCommand) root.querySelector("[data-control=run]")?.click();
    else if (event.key === "Escape") {
      clearTimeout(typing?.timer);
      typing = null;
      if (input.matches("input")) input.value = input.defaultValue;
      input.isTyping = false;
      root.focus({ preventScroll: true });
      send({ control: "pick", value: "" });
    } else if (!input.matches("input, textarea, select") && !event.altKey) {
      const by = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[event.key];
      if (by && !hasCommand && all(".stepping").length) send({ control: "turn", value: String(by) });
      else if (event.key === "z" && hasCommand) send({ control: "undo" });
      else return;
      event.preventDefault();
    }
  });
  root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the keys
  enableDragging(root, send);
  enableIndenting(root);

  let wasNarrow = isNarrow();
  const watcher = new ResizeObserver(() => {
    if (wasNarrow !== isNarrow()) send({});
    wasNarrow = isNarrow();
  });
  watcher.observe(root);
  send({});

  return {
    root,
    open: (other = address) => send(other === address ? {} : { address: other }),
    leave() {
      stop();
      watcher.disconnect();
    },
  };
}
