// What an outage or an action would do.

/** @import * as T from './types.js' */
import { shifts } from './charts.js';
import { h } from './dom.js';
import { count, fullName, number } from './format.js';
import { aside, badge, objectCell, table, tag } from './parts.js';

/** @param {Record<string, number>} shares @param {Record<string, number>} other */
const division = (shares, other) => (Object.keys(shares).length ? h('div.tags', {}, Object.entries(shares).map(([cluster, share]) =>
  h('span.tag', { class: share !== other[cluster] && 'changed' }, cluster, ' ', h('b', {}, number(share))))) : aside('nowhere'));

/** @param {T.Change} c */
const effects = (c) => [
  h('div.tags', {}, c.missing ? badge('bad', `${count(c.missing, 'replica')} short`) : '', c.effects.map(tag)),
  c.delay && c.delay !== '0s' && aside(`after ${c.delay}`),
  ...(c.preemptions ?? []).map((p) => aside(`gives up ${p.replicas} in ${p.cluster} to ${fullName(p.by)}`)),
  c.reason && aside(`${c.reason}: ${c.message}`),
];

/** @param {T.Change[]} all */
export const changes = (all) => table(['Workload', 'From', 'To', 'Effect'], all.map((c) =>
  [objectCell(c.object), division(c.before, c.after), division(c.after, c.before), effects(c)]));

/** @param {T.Outcome} outcome of an action */
export function forecast(outcome) {
  const { items, total } = outcome.changes;
  if (!total) return [aside('No placement would change.')];
  return [shifts(outcome.shifts), changes(items), total > items.length && aside(`And ${count(total - items.length, 'other')}.`)];
}
