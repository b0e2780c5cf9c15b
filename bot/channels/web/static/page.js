// What the page's parts share: its elements, its words, and the line to the server.

const PATIENCE_MS = 60_000;

export const words = {};

export const $ = (id) => document.getElementById(id);

// Strings among the children become text nodes, so no text is ever read as markup.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function useWords(language, translated) {
  Object.assign(words, translated);
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-text], [data-label]")) {
    const { text, label, placeholder } = node.dataset;
    if (text) node.textContent = words[text];
    if (label) node.setAttribute("aria-label", words[label]);
    if (placeholder) node.placeholder = words[placeholder];
  }
}

let latest = Promise.resolve();

// One call at a time, so that answers keep their order and none races a login.
// The server refuses a call made for another `login` than the browser's present one.
export function call(name, body = {}, login = null) {
  const result = latest.then(() => post(name, body, login));
  latest = result.catch(() => {});
  return result;
}

// A file is sent as it is, with the rest of its message in the query.
function request(name, { file, ...fields }) {
  if (!file) return [`api/${name}`, "application/json", JSON.stringify(fields)];
  const query = new URLSearchParams({ ...fields, name: file.name });
  return [`api/upload?${query}`, "application/octet-stream", file];
}

async function post(name, fields, login) {
  const [address, type, body] = request(name, fields);
  const response = await fetch(address, {
    method: "POST",
    headers: { "Content-Type": type, "Coursewise-Login": login?.tag ?? "" },
    body,
    signal: AbortSignal.timeout(fields.file ? 3 * PATIENCE_MS : PATIENCE_MS),
  });
  // A 429 carries a reply of its own.
  if (response.ok || response.status === 429) return response.json();
  // So may a 503, while the records are out of reach.
  const { reply } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(response.statusText), { status: response.status, reply });
}
