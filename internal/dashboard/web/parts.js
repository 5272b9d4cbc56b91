// What the pages are made of.

/** @import * as T from './types.js' */
/** @import { Content, Leaf } from './dom.js' */
import { h, keyOf } from './dom.js';
import { age, count, fullName, number, sentence } from './format.js';
import { objectURL, withQuery } from './route.js';

const ring = 'M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13z';

// Each tone has its own shape, so that none is told by colour alone.
const shapes = {
  good: [`${ring}M5.2 8.2l2 2l3.6-4`, 'Well'],
  bad: ['M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3zM5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4', 'Failing'],
  warn: ['M8 1.8l6.8 12H1.2zM8 6.3v3.2M8 11.6v.1', 'Warning'],
  busy: ['M14 8a6 6 0 1 1-1.9-4.4M12.6 1v3h-3', 'In progress'],
  idle: [`${ring}M8 7.4V11M8 5v.1`, 'Note'],
  lock: ['M3.5 7.5h9v6.5h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5', 'Not allowed'],
};

/** @param {keyof typeof shapes} shape */
export function icon(shape) {
  const [d, label] = shapes[shape];
  return h('svg.icon', { class: shape, viewBox: '0 0 16 16', role: 'img', 'aria-label': label }, h('path', { d }));
}

/** @param {T.Tone} tone @param {string} text */
export const badge = (tone, text) => h('span.badge', { class: tone }, icon(tone), text);

/** @param {string} text */
export const tag = (text) => h('span.tag', {}, text);

/** @param {...Content} content */
export const aside = (...content) => h('p.aside', {}, ...content);

/** @param {string} href @param {...Content} content */
export const link = (href, ...content) => h('a', { href }, ...content);

/** @param {T.ObjectReference} object */
export const objectLink = (object) => h('a', { href: objectURL(object), title: object.kind }, fullName(object));

/** @param {T.ObjectReference} object @param {string} [more] */
export const objectCell = (object, more) => [h('b', {}, objectLink(object)), aside([object.kind, more].filter(Boolean).join(' · '))];

/** @param {string} text @param {() => void} onclick */
export const button = (text, onclick) => h('button', { type: 'button', onclick }, text);

/** @param {string | undefined} time @param {string} [pattern] where % stands for its age */
export const when = (time, pattern = '% ago') =>
  time && h('time', { datetime: time, title: new Date(time).toLocaleString(), 'aria-live': 'off' }, pattern.replace('%', age(time)));

/** @param {string} title @param {Content} subtitle @param {...Content} actions */
export const heading = (title, subtitle, ...actions) =>
  h('div.heading', {}, h('div', {}, h('h1', {}, title), h('div.subtitle', {}, subtitle)), h('div.actions', {}, ...actions));

/** @param {string} title @param {Content} corner @param {...Content} content */
export const card = (title, corner, ...content) =>
  h('section.card', { 'aria-label': title }, h('header', {}, h('h2', {}, title), h('div.corner', {}, corner)), ...content);

/** @param {string} title @param {...Content} hint */
export const empty = (title, ...hint) => h('div.empty', {}, h('p', {}, title), aside(...hint));

/** @param {string} text */
export const code = (text) => h('code', {}, text);

/** @param {keyof typeof shapes} shape @param {...Content} content */
export const notice = (shape, ...content) => h('div.notice', { class: shape }, icon(shape), h('div', {}, ...content));

/**
 * Says why something is not shown.
 * @param {T.Gap | undefined} cause
 * @param {string} [loading]
 * @returns {Leaf}
 */
export function gap(cause, loading = 'Loading…') {
  if (!cause) return undefined;
  if (cause.kind === 'loading') return h('div.notice.loading', {}, icon('busy'), loading);
  if (cause.kind === 'forbidden') return notice('lock', h('b', {}, 'Your rights do not cover this.'), aside(sentence(cause.message)));
  return notice(cause.kind === 'failed' ? 'warn' : 'idle', sentence(cause.message));
}

/**
 * On a narrow screen each row becomes a block, in which each cell names its column.
 * @param {string[]} columns one that begins with "#" holds numbers
 * @param {Content[][]} rows
 */
export function table(columns, rows) {
  const props = columns.map((name) => ({ class: name.startsWith('#') && 'number', 'data-label': name.replace(/^#/, '') }));
  const naming = props.findIndex((p) => !p.class);
  return h('table', {},
    h('thead', {}, h('tr', {}, props.map((p) => h('th', { ...p, scope: 'col' }, p['data-label'])))),
    h('tbody', {}, rows.map((cells) => h('tr', { 'data-key': keyOf(cells[naming]) }, cells.map((cell, i) => h('td', props[i], h('div', {}, cell)))))));
}

/** @param {T.List<unknown>} list */
export function pager({ page, pages, total, parameter }) {
  /** @param {number} to @param {string} text */
  const step = (to, text) => (to < 1 || to > pages ? h('span.aside', {}, text) : link(withQuery({ [parameter]: String(to) }), text));
  return pages > 1 && h('nav.pager', { 'aria-label': 'Pages' }, step(page - 1, '← Previous'), `Page ${page} of ${pages}, ${number(total)} in all`, step(page + 1, 'Next →'));
}

/** @param {Record<string, Content>} pairs of which the empty are left out */
export const facts = (pairs) =>
  h('dl.facts', {}, Object.entries(pairs).filter(([, value]) => value).map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value))));

/** @param {T.Tone} tone @param {Content} title @param {Content} time @param {string} [message] */
export const entry = (tone, title, time, message) =>
  h('li', { 'data-key': keyOf(title) }, icon(tone), h('div', {}, h('p', {}, title), message && aside(message)), h('span.aside', {}, time));

/** @param {T.Moment[]} all @param {boolean} named whether to say what each happened to */
export const moments = (all, named) => h('ol.entries.timeline', {}, all.map((m) => entry(m.tone,
  [h('b', {}, m.reason), ' ', named && objectLink(m.object), m.others ? ` and ${count(m.others, 'other')}` : ''], when(m.time), m.message)));

/** @param {{events: T.Moment[], eventsGap?: T.Gap}} owner */
export const events = ({ events: all, eventsGap }) =>
  card('Events', '', all.length ? moments(all, false) : !eventsGap && empty('Nothing has happened lately.', 'The hub keeps events for an hour, by default.'), gap(eventsGap));

/** @param {{notes?: string[]}} basis */
export const notes = (basis) => (basis.notes ?? []).map((note) => aside(`Note: ${note}.`));
