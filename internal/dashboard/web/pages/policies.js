/** @import * as T from '../types.js' */
import { h } from '../dom.js';
import { count, fullName, number, sentence } from '../format.js';
import { aside, badge, card, code, empty, gap, heading, link, objectLink, pager, table } from '../parts.js';
import { url } from '../route.js';

/** @param {T.Policies} page */
export const policies = ({ rows, gap: cause }) => [
  heading('Policies', 'What each one matches. An object that several select goes to one of them, by priority.'),
  card(`${number(rows.total)} ${rows.total === 1 ? 'policy' : 'policies'}`, '', rows.total
    ? table(['Policy', 'Status', '#Priority', 'Selects', 'Matches'], rows.items.map((p) => [
      [h('b', {}, fullName(p.object)), aside(p.object.kind)],
      [badge(p.tone, p.reason), p.tone === 'bad' && aside(p.message), p.suspension && aside(sentence(p.suspension)), ...conflicts(p)],
      p.priority,
      p.selectors.length ? p.selectors.map((selector) => h('p', {}, code(selector))) : 'everything',
      matches(p),
    ]))
    : empty('No policy is in sight.', 'A PropagationPolicy places ordinary Deployments, Jobs and the like. A GlobalWorkload needs none.'),
  pager(rows)),
  gap(cause),
];

/** @param {T.Policy} p */
const conflicts = ({ lost, lostCount }) => [
  ...lost.map((object) => aside(`${object.kind} `, objectLink(object), ` goes to ${object.to.kind} `, h('b', {}, object.to.name))),
  lostCount > lost.length && aside(`and ${count(lostCount - lost.length, 'other')}`),
];

/** @param {T.Policy} p */
function matches({ object, override, matched, matchedCount }) {
  if (!matchedCount) return aside('nothing');
  if (override) return count(matchedCount, 'object');
  const all = url('/workloads', { policy: `${object.kind} ${object.name}`, namespace: object.namespace ?? '' });
  return [...matched.map((m) => h('p', {}, h('span.aside', {}, `${m.kind} `), objectLink(m))), matchedCount > matched.length && link(all, `all ${number(matchedCount)}`)];
}
