// Sending a file: by the paper clip, or by dropping it anywhere on the chat.

import { $ } from "./page.js";

const isOffered = () => !$("chat").hidden && !$("attach").hidden;
const holdsFiles = (event) => event.dataTransfer?.types.includes("Files");
const highlight = (on) => $("chat").classList.toggle("dropping", on);

export function onFile(send) {
  $("attach").onclick = () => $("file").click();
  $("file").onchange = ({ target }) => {
    const [file] = target.files;
    target.value = ""; // or choosing the same file again would do nothing
    if (file) send(file);
  };
  // Left to itself, the browser would leave the chat and open the file.
  document.addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    event.dataTransfer.dropEffect = isOffered() ? "copy" : "none";
    highlight(isOffered());
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
  document.addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    highlight(false);
    const [file] = event.dataTransfer.files;
    if (file && isOffered()) send(file);
  });
}
