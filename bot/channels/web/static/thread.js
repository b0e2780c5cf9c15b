// One person's conversation. It lives in this page alone, and goes when the page does.

import { discard, questionBubble, replyBubble } from "./bubbles.js";
import { setMenu } from "./menu.js";
import { $, element, words } from "./page.js";

export class Thread {
  #node = element("div", { className: "thread" });
  #menu = [];
  #pending = 0;
  #exchange;

  // `exchange(text, kind, file)` gives the reply, or nothing if the login has ended.
  constructor(exchange) {
    this.#exchange = exchange;
  }

  open() {
    $("log").replaceChildren(this.#node);
    this.#showState();
    this.#reveal(this.#node.lastChild);
  }

  erase() {
    discard([...this.#node.children]);
    this.#menu = [];
  }

  get isEmpty() {
    return !this.#node.firstChild && !this.#pending;
  }

  say(text) {
    const question = this.#add(questionBubble(text));
    return this.send(text, "text", (reply) => this.show(reply, false, question));
  }

  upload(file) {
    const question = this.#add(questionBubble(`📎 ${file.name}`));
    return this.send("", "text", (reply) => this.show(reply, false, question), file);
  }

  async send(text, kind = "text", show = (reply) => this.show(reply), file = null) {
    this.#wait(1);
    try {
      const reply = await this.#exchange(text, kind, file);
      this.#wait(-1);
      if (reply) show(reply);
    } catch (error) {
      this.#wait(-1);
      this.#apologise(error, () => this.send(text, kind, show, file));
    }
  }

  show(reply, isNotice = false, question = null) {
    const bubble = this.#add(this.#bubble(reply, isNotice));
    if (question?.nextSibling === bubble) this.#reveal(question);
    return bubble;
  }

  #bubble(reply, isNotice = false) {
    if (reply.menu) {
      this.#menu = reply.menu;
      this.#showState();
    }
    return replyBubble(reply, (button, bubble) => this.#press(button, bubble), isNotice);
  }

  async #press(button, pressed) {
    if (pressed.classList.contains("busy")) return;
    pressed.classList.add("busy");
    await this.send(button.send, "button", (reply) => {
      const hadFocus = pressed.contains(document.activeElement);
      if (reply.in_place && pressed.parentNode) return this.#replace(pressed, reply, button, hadFocus);
      const bubble = this.show(reply, false, this.#add(questionBubble(button.label)));
      if (hadFocus) bubble.focus({ preventScroll: true });
    });
    pressed.classList.remove("busy");
  }

  // Focus stays on the button of the same name, so Enter turns page after page.
  #replace(pressed, reply, button, hadFocus) {
    const bubble = this.#bubble(reply);
    pressed.after(bubble);
    discard([pressed]);
    const same = [...bubble.querySelectorAll("button")].find((b) => b.textContent === button.label);
    if (hadFocus) (same ?? bubble).focus({ preventScroll: true });
    if (bubble.getBoundingClientRect().top < $("scroller").getBoundingClientRect().top) {
      this.#reveal(bubble);
    } else {
      bubble.scrollIntoView({ block: "nearest" });
    }
  }

  #apologise(error, retry) {
    const tooLong = error.status === 413;
    const text = tooLong ? words.tooLong : (error.reply?.text ?? words.failed);
    const buttons = tooLong ? [] : [{ label: words.retry }];
    const apology = { text, buttons, files: [], language: document.documentElement.lang };
    this.#add(
      replyBubble(apology, (_button, bubble) => {
        bubble.remove();
        retry();
      }),
    );
  }

  #add(bubble) {
    this.#node.append(bubble);
    this.#reveal(bubble);
    return bubble;
  }

  // A long answer is read from its first line, which is its conclusion.
  #reveal(bubble) {
    if (bubble?.isConnected) bubble.scrollIntoView({ block: "start" });
  }

  #wait(change) {
    this.#pending += change;
    if (this.#node.isConnected) this.#showWaiting();
  }

  #showWaiting() {
    $("waiting").textContent = this.#pending ? words.waiting : "";
  }

  #showState() {
    if (!this.#node.isConnected) return;
    this.#showWaiting();
    setMenu(this.#menu, (command) => this.say(command));
  }
}
