/** @import * as T from '../types.js' */
import { actionButton } from '../actions.js';
import { gaugeLegend, gauges, shareLegend } from '../charts.js';
import { h } from '../dom.js';
import { count } from '../format.js';
import { aside, badge, card, empty, events, gap, heading, notice, pager, table, tag, when } from '../parts.js';
import { url } from '../route.js';
import { standing } from './fleet.js';
import { rows } from './workloads.js';

/** @param {T.Cluster} c */
export function cluster(c) {
  const m = c.member;
  const object = { apiVersion: 'atoll.io/v1alpha1', kind: 'ClusterRegistration', name: m.name };
  return [
    heading(m.name, [...standing(m), [m.region, c.version && `Kubernetes ${c.version}`, count(m.nodes, 'ready node')].filter(Boolean).join(' · ')],
      h('a.button', { href: url('/what-if', { cluster: m.name }) }, 'What if it is lost?'),
      actionButton({ verb: m.cordoned || m.drained ? 'uncordon' : 'cordon', object }),
      !m.drained && actionButton({ verb: 'drain', object })),
    !m.healthy && notice('bad', m.message),
    card(m.stale ? 'Capacity, as last seen' : 'Capacity', gaugeLegend(m.gauges),
      m.gauges.length ? gauges(m.gauges) : empty('Its capacity is not known.'),
      h('div.tags', {}, Object.entries(c.labels).map(([key, value]) => tag(`${key}=${value}`)),
        c.taints.map((t) => badge('idle', `taint ${t.key}${t.value ? `=${t.value}` : ''}:${t.effect}`)))),
    nodes(c.nodes),
    card('Workloads', shareLegend, gap(c.workloadsGap), c.workloads.total ? rows(c.workloads, true) : !c.workloadsGap && empty('Atoll has placed nothing here.')),
    h('div.columns', {}, h('div', {}, conditions(c.conditions)), h('div', {}, events(c))),
  ];
}

/** @param {T.Cluster['nodes']} answer */
const nodes = ({ value: list, gap: cause }) => card('Nodes', '',
  gap(cause),
  list && (list.total ? table(['Node', 'State', '#Pods', 'Room'], list.items.map((n) => [
    [h('b', {}, n.name), ...n.taints.map((taint) => aside(taint))],
    n.ready ? n.cordoned ? badge('idle', 'Cordoned') : badge('good', 'Ready') : badge('bad', 'NotReady'),
    n.pods,
    gauges(n.gauges),
  ])) : empty('It has no nodes.')),
  list && pager(list));

/** @param {T.Condition[]} all */
const conditions = (all) => card('Conditions', '', all.length
  ? table(['Condition', 'Status', 'Reason', 'Since'], all.map((c) => [h('b', {}, c.type), c.status, [c.reason, aside(c.message)], when(c.lastTransitionTime)]))
  : empty('The manager has not probed it yet.'));
