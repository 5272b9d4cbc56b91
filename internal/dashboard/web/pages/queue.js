/** @import * as T from '../types.js' */
import { gaugeLegend, gauges } from '../charts.js';
import { h } from '../dom.js';
import { count, fullName, number, requests } from '../format.js';
import { aside, badge, card, empty, gap, heading, objectCell, pager, table, when } from '../parts.js';

/** @param {T.Queue} q */
export const queue = ({ waiting, waitingGap, quotas, quotasGap }) => [
  heading('Queue', 'What waits, in the order in which it is tried: by priority, then by age.'),
  card('Waiting', '', gap(waitingGap), waiting.total
    ? table(['#Turn', 'Workload', '#Priority', 'Asks for', 'Waits for', 'Since'], waiting.items.map(waiter))
    : !waitingGap && empty('Nothing waits.', 'Replicas that fit nowhere, or are over quota, would show here.'),
  pager(waiting)),
  card('Quotas', quotas.total > 0 && gaugeLegend([]), gap(quotasGap) ?? (quotas.total
    ? table(['Quota', 'Status', 'Over the whole fleet'], quotas.items.map(quota))
    : empty('No namespace has a FleetQuota.', 'One bounds what a namespace may request over the whole fleet, and lets it preempt.')),
  pager(quotas)),
];

/** @param {T.Waiter} w */
const waiter = ({ position, priority, row, requests: each }) => [
  h('b', {}, position),
  objectCell(row.object),
  number(priority),
  [h('b', {}, count(row.replicas, 'replica')), row.unplaced > 0 && `, ${number(row.unplaced)} unplaced`, each && aside(`${requests(each)} each`)],
  row.wait && [badge('warn', row.wait.reason), aside(row.wait.message)],
  when(row.wait?.since),
];

/** @param {T.Quota} q */
const quota = (q) => [
  [h('b', {}, fullName(q)), q.classes.length > 0 && aside(`may preempt as ${q.classes.join(', ')}`)],
  badge(q.tone, q.reason),
  q.gauges.length ? gauges(q.gauges) : aside(q.tone === 'busy' ? 'Not counted yet' : 'No bounds'),
];
