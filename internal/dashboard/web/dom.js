// Pages describe themselves as trees, and render changes only what differs, so that focus, selection and
// scrolling outlast each update. A string only ever becomes a text node or an attribute's value.

/**
 * A name that begins with "on" takes a listener, and one that begins with "--" sets a CSS variable.
 * @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Props
 */
/** @typedef {string | number | false | undefined | Tree} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Content */
/** @typedef {{tag: string, props: Props, children: Leaf[]}} Tree */

const svgTags = new Set(['svg', 'path']);

/** @type {WeakMap<EventTarget, Props>} */
const rendered = new WeakMap();

/**
 * @param {string} selector a tag and its classes, as in "div.card.wide"
 * @param {Props} [props]
 * @param {...Content} children
 * @returns {Tree}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  return { tag, props: { ...props, class: [...classes, props.class].filter(Boolean).join(' ') || undefined }, children: children.flat(2) };
}

/**
 * Makes an element's children match. What is false or undefined keeps its place, as empty text.
 * @param {Element} parent
 * @param {Leaf[]} children
 */
export function render(parent, children) {
  children.forEach((child, i) => {
    const old = parent.childNodes[i];
    const node = typeof child === 'object' ? element(old, child) : text(old, child === false ? '' : String(child ?? ''));
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

/**
 * Renders, and has the focus follow its control if rows change places. Elements are
 * reused by position, so it would otherwise come to rest on another object's.
 * @param {Element} parent
 * @param {Leaf[]} children
 * @param {string} fallback the id of what takes the focus if that control has gone
 */
export function renderKeepingFocus(parent, children, fallback) {
  const focused = parent.contains(document.activeElement) && identity(document.activeElement);
  render(parent, children);
  if (!focused || identity(document.activeElement) === focused) return;
  const same = [...parent.querySelectorAll('a, button, input')].find((control) => identity(control) === focused);
  (same instanceof HTMLElement ? same : byId(fallback)).focus({ preventScroll: true });
}

/** @param {Element | null} control @returns what tells it from all others, if it is in a row */
function identity(control) {
  const row = control?.closest('[data-key]');
  return row && JSON.stringify([row.getAttribute('data-key'), control?.getAttribute('href') ?? control?.textContent]);
}

/** @param {Content} content @returns {string} its text and links, which serve as the key of a row that it heads */
export const keyOf = (content) =>
  [content].flat(2).map((leaf) => (typeof leaf === 'object' ? (leaf.props.href ?? '') + keyOf(leaf.children) : leaf || '')).join('');

/** @param {Node | undefined} old @param {string} data */
function text(old, data) {
  if (!(old instanceof Text)) return new Text(data);
  if (old.data !== data) old.data = data;
  return old;
}

/** @param {Node | undefined} old @param {Tree} tree */
function element(old, { tag, props, children }) {
  const fits = (old instanceof HTMLElement || old instanceof SVGElement) && old.localName === tag;
  const node = fits ? old : svgTags.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  const before = rendered.get(node) ?? {};
  rendered.set(node, props);
  for (const name of Object.keys({ ...before, ...props })) {
    if (before[name] !== props[name]) set(node, name, props[name]);
  }
  render(node, children);
  if (node instanceof HTMLInputElement) node.checked = Boolean(props.checked);
  // What is being typed is ahead of the state.
  const typing = node instanceof HTMLInputElement && node === document.activeElement;
  if ((node instanceof HTMLInputElement || node instanceof HTMLSelectElement) && !typing && node.value !== props.value) node.value = String(props.value ?? '');
  return node;
}

/** @param {HTMLElement | SVGElement} node @param {string} name @param {Props[string]} value */
function set(node, name, value) {
  if (name.startsWith('on')) node.addEventListener(name.slice(2), dispatch);
  else if (name.startsWith('--')) node.style.setProperty(name, String(value ?? ''));
  else if (value === undefined || value === false) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? '' : String(value));
}

/** @param {Event} event */
function dispatch(event) {
  const listener = event.currentTarget && rendered.get(event.currentTarget)?.[`on${event.type}`];
  if (typeof listener === 'function') listener(event);
}

/** @param {Event} event @returns the input or select that it happened to */
export const field = (event) => /** @type {HTMLInputElement} */ (event.currentTarget);

/** @param {string} id of an element in index.html */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
