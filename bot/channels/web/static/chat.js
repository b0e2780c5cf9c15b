// Who is chatting: logging in and out, the demo's personas, the language, and notices.

import { closeMenu } from "./menu.js";
import { $, call, element, useWords, words } from "./page.js";
import { Thread } from "./thread.js";
import { onFile } from "./upload.js";

const POLL_MS = 15_000;
const CONFLICT = 409;

let language; // of the words on show
let personas = [];
let current = null; // the thread on show; null at the entrance
let login = null; // the browser's, as this tab last heard of it
let own = null; // that login's thread, once this tab has opened it
let chosen = null; // the language picked by whoever is here now
const personaThreads = [];
const otherTabs = new BroadcastChannel("login");

const preferred = () => chosen ?? navigator.language;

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
  showWho();
  return page;
}

function personaCard({ part, label }, index) {
  const name = element("strong", {}, `${words[part]} · ${label}`);
  return element("button", { onclick: () => become(index) }, name, words[`${part}About`]);
}

function personaTab({ part, label }, index) {
  return element("button", { title: label, onclick: () => become(index) }, words[part]);
}

function showWho() {
  const persona = personaThreads.indexOf(current);
  [...$("switch").children].forEach((tab, index) => {
    tab.setAttribute("aria-pressed", index === persona);
  });
  const { label, part } = personas[persona] ?? {};
  const who = label ? { name: label, roles: [part] } : login;
  const parts = who ? [who.name, ...who.roles.map((role) => words[role])] : [];
  $("who").querySelector("strong").textContent = parts.join(" · ");
  $("who").hidden = !who;
  $("attach").hidden = !who?.roles.includes("teacher");
  $("switch").hidden = !label;
  $("log-out").hidden = $("resume").hidden = !login || Boolean(label);
}

function become(persona) {
  personaThreads[persona] ??= new Thread(async (text, kind, file) => {
    const { reply } = await call("message", { text, kind, file, persona, language: preferred() });
    return inItsLanguage(reply);
  });
  openThread(personaThreads[persona]);
  if (current.isEmpty) current.send("/start");
  else poll();
}

function showScreen(thread) {
  current = thread;
  $("entrance").hidden = Boolean(thread);
  $("chat").hidden = !thread;
  showWho();
}

function openThread(thread) {
  showScreen(thread);
  thread.open();
  // On a phone this would raise the keyboard over the welcome.
  $(matchMedia("(pointer: fine)").matches ? "text" : "scroller").focus();
}

// Nothing of one person stays for the next: no thread, draft, chart or language.
function closeOwn() {
  if (own) chosen = null;
  own?.erase();
  own = null;
  $("text").value = "";
  $("viewer").close();
  $("leaving").close();
  showScreen(null);
}

// It names whoever the browser is logged in as, and opens their chat only when told to.
async function showEntrance(message = () => "") {
  closeOwn();
  try {
    ({ login } = await loadPage(preferred()));
  } catch {
    login = null;
  }
  showWho();
  $("login-message").textContent = message();
}

function openOwn(as) {
  closeOwn();
  login = as;
  const thread = new Thread((text, kind, file) => exchange(thread, as, { text, kind, file }));
  own = thread;
  openThread(own);
}

// A thread speaks only for the login that it was opened for.
async function exchange(thread, as, message) {
  let answer;
  try {
    answer = await call("message", { ...message, language: navigator.language }, as);
  } catch (error) {
    if (error.status !== CONFLICT) throw error;
    return thread === own ? showEntrance(() => words.loginChanged) : null;
  }
  if (thread !== own) return null;
  if (answer.login?.tag === as.tag) return inItsLanguage(answer.reply);
  otherTabs.postMessage(null);
  return answer.login ? welcome(answer) : showEntrance(() => answer.reply.text);
}

async function inItsLanguage(reply) {
  if (reply.language !== language) await loadPage(reply.language);
  if (reply.menu) setTimeout(poll); // a welcome: notices may have been waiting
  return reply;
}

async function welcome(answer) {
  openOwn(answer.login);
  const thread = own;
  thread.show(await inItsLanguage(answer.reply));
}

function resume() {
  openOwn(login);
  return own.send("/start");
}

// What is pasted may be the code, the whole link, or the command.
async function logIn(typed) {
  const code = typed.split("#").at(-1).trim().replace(/^\/start\s+/, "");
  await showEntrance();
  $("code").value = code;
  try {
    // With no code, /start would welcome whoever was here before.
    if (!code) return;
    const message = { text: `/start ${code}`, language: preferred() };
    const answer = await call("message", message, login);
    if (!answer.login || answer.reply.status !== "ok") {
      $("login-message").textContent = answer.reply.text;
      return $("code").select();
    }
    $("code").value = "";
    if (answer.login.tag !== login?.tag) otherTabs.postMessage(null);
    if (chosen) await call("message", { text: `/language ${chosen}` }, answer.login);
    await welcome(answer);
  } catch {
    $("login-message").textContent = words.failed;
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
  const [thread, as] = [current, login];
  if (!thread || document.hidden) return;
  const persona = thread === own ? null : personaThreads.indexOf(thread);
  try {
    const answer = await call("notices", { persona }, as);
    if (persona === null && thread !== own) return;
    if (!answer.linked) return showEntrance(() => words.loggedOut);
    for (const { reply, receipt } of answer.notices) {
      thread.show(reply, true);
      await call("seen", { receipt, persona }, as);
    }
  } catch (error) {
    // Otherwise the next poll brings whatever was missed.
    if (error.status === CONFLICT && thread === own) showEntrance(() => words.loginChanged);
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

onFile((file) => current.upload(file));

$("language").onchange = async ({ target }) => {
  chosen = target.value;
  await (current ? current.send(`/language ${chosen}`) : loadPage(chosen).catch(() => {}));
  target.value = language;
};

$("log-out").onclick = () => $("leaving").showModal();
$("stay").onclick = () => $("leaving").close();
$("leave").onclick = async () => {
  $("leaving").close();
  try {
    await call("logout", {}, login);
    otherTabs.postMessage(null);
    await showEntrance(() => words.loggedOut);
  } catch (error) {
    if (error.status === CONFLICT) await showEntrance(() => words.loginChanged);
    else if (own) own.show({ text: words.failed, buttons: [], files: [], language });
    else $("login-message").textContent = words.failed;
  }
};
$("resume").onclick = resume;

otherTabs.onmessage = () => showEntrance(own ? () => words.loginChanged : undefined);
addEventListener("hashchange", () => location.hash && logIn(takeCode()));
document.addEventListener("visibilitychange", poll);
setInterval(poll, POLL_MS);

try {
  ({ login } = await loadPage(preferred()));
  const code = takeCode();
  if (code) {
    await logIn(code);
  } else if (login) {
    await resume();
  } else {
    showScreen(null);
  }
} catch {
  $("unavailable").hidden = false;
}
