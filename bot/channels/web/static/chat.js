// Who is chatting: logging in and out, the demo's personas, the language, and notices.

import { closeMenu } from "./menu.js";
import { $, call, element, useWords, words } from "./page.js";
import { Thread } from "./thread.js";

const POLL_MS = 15_000;

let language; // of the words on show
let personas = [];
let current = null; // the thread on show; null at the entrance
let linked = false;
const own = new Thread((text, kind) => exchange({ text, kind }));
const personaThreads = [];

const preferred = () => localStorage.getItem("language") ?? navigator.language;

async function loadPage(wanted) {
  const page = await call("page", { language: wanted });
  ({ language, personas } = page);
  useWords(language, page.words);
  $("university").textContent = page.university;
  $("synthetic").hidden = !page.synthetic;
  if (!$("language").length) {
    for (const [tag, name] of Object.entries(page.languages)) {
      $("language").append(element("option", { value: tag, lang: tag }, name));
    }
  }
  $("language").value = language;
  $("demo").hidden = !personas.length;
  $("personas").replaceChildren(...personas.map(personaCard));
  $("switch").replaceChildren(...personas.map(personaTab));
  markPersona();
  return page;
}

function personaCard({ part, label }, index) {
  const name = element("strong", {}, `${words[part]} · ${label}`);
  return element("button", { onclick: () => become(index) }, name, words[`${part}About`]);
}

function personaTab({ part, label }, index) {
  return element("button", { title: label, onclick: () => become(index) }, words[part]);
}

function markPersona() {
  [...$("switch").children].forEach((tab, index) => {
    tab.setAttribute("aria-pressed", current === personaThreads[index]);
  });
}

function become(persona) {
  personaThreads[persona] ??= new Thread((text, kind) => exchange({ text, kind, persona }));
  openThread(personaThreads[persona]);
  if (current.isEmpty) current.send("/start");
}

function showScreen(thread) {
  current = thread;
  $("entrance").hidden = Boolean(thread);
  $("chat").hidden = !thread;
  $("log-out").hidden = thread !== own;
  $("switch").hidden = !personaThreads.includes(thread);
  markPersona();
}

function openThread(thread) {
  showScreen(thread);
  thread.open();
  // On a phone this would raise the keyboard over the welcome.
  $(matchMedia("(pointer: fine)").matches ? "text" : "scroller").focus();
}

function showEntrance(message = "") {
  linked = false;
  own.erase();
  $("text").value = "";
  $("viewer").close();
  showScreen(null);
  $("login-message").textContent = message;
}

async function exchange(message) {
  const answer = await call("message", { ...message, language: preferred() });
  if (!answer.linked) return showEntrance(answer.reply.text);
  if (answer.reply.language !== language) await loadPage(answer.reply.language);
  if (answer.reply.menu) setTimeout(poll); // a welcome: notices may have been waiting
  return answer.reply;
}

// What is pasted may be the code, the whole link, or the command.
async function logIn(typed) {
  const code = typed.split("#").at(-1).trim().replace(/^\/start\s+/, "");
  $("login-message").textContent = "";
  $("code").value = code;
  try {
    const reply = await exchange({ text: `/start ${code}` });
    if (!reply) return $("code").select();
    $("code").value = "";
    own.erase();
    linked = true;
    openThread(own);
    // A wrong code leaves an earlier login in place, and that needs its welcome and menu.
    if (reply.status !== "ok") await own.send("/start");
    own.show(reply);
  } catch {
    showEntrance(words.failed);
  }
}

// The code is in the link's fragment, which reaches no server's log. It leaves the history too.
function takeCode() {
  const code = location.hash.slice(1);
  if (code) history.replaceState(null, "", location.pathname);
  return code;
}

// A hidden page fetches nothing, so a notice counts as seen only once it could be.
async function poll() {
  if (!linked || current !== own || document.hidden) return;
  try {
    const answer = await call("notices");
    if (!answer.linked) return showEntrance(words.loggedOut);
    for (const { reply, receipt } of answer.notices) {
      own.show(reply, true);
      await call("seen", { receipt });
    }
  } catch {
    // The next poll brings whatever was missed.
  }
}

$("login").onsubmit = async (event) => {
  event.preventDefault();
  const button = $("login").querySelector("button");
  button.disabled = true;
  await logIn($("code").value);
  button.disabled = false;
};

$("composer").onsubmit = (event) => {
  event.preventDefault();
  const text = $("text").value.trim();
  if (!text) return;
  $("text").value = "";
  closeMenu();
  current.say(text);
};

$("language").onchange = async ({ target }) => {
  const chosen = target.value;
  localStorage.setItem("language", chosen);
  await (current ? current.send(`/language ${chosen}`) : loadPage(chosen).catch(() => {}));
  target.value = language;
};

$("log-out").onclick = () => $("leaving").showModal();
$("stay").onclick = () => $("leaving").close();
$("leave").onclick = async () => {
  $("leaving").close();
  try {
    await call("logout");
    showEntrance(words.loggedOut);
  } catch {
    own.show({ text: words.failed, buttons: [], files: [], language });
  }
};

addEventListener("hashchange", () => location.hash && logIn(takeCode()));
document.addEventListener("visibilitychange", poll);
setInterval(poll, POLL_MS);

try {
  ({ linked } = await loadPage(preferred()));
  const code = takeCode();
  if (code) {
    await logIn(code);
  } else if (linked) {
    openThread(own);
    await own.send("/start");
  } else {
    showEntrance();
  }
} catch {
  $("unavailable").hidden = false;
}
