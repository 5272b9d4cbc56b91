/** @import * as T from '../types.js' */
import { actionButton } from '../actions.js';
import { flows, legend, usage } from '../charts.js';
import { h } from '../dom.js';
import { count, fullName, sentence } from '../format.js';
import { aside, badge, card, empty, gap, heading, notice, pager, table } from '../parts.js';

/** @type {Record<string, [T.Tone, string] | undefined>} */
const roles = { Starved: ['warn', 'Starved'], Spare: ['good', 'Has spare'] };

/** @param {T.Rebalance} r */
export const rebalance = (r) => [
  heading('Rebalance', 'Requests move from workloads that do not use them to those that starve, within one cluster.'),
  card('Plans', '', gap(r.plansGap) ?? (r.plans.total
    ? r.plans.items.map(plan)
    : empty('No transfer is proposed.', 'Under a RebalancePolicy, Atoll proposes one when a workload is starved and another has spare.')),
  pager(r.plans)),
  card('Usage against request, per replica', legend({ used: 'used', high: 'P95 or peak', requested: 'requested' }),
    gap(r.findings.gap), r.problems.map((problem) => notice('idle', problem)), r.findings.value && findings(r.findings.value)),
];

/** @param {T.Plan} p */
const plan = (p) => h('article.plan', { 'data-key': p.object.name },
  h('header', {},
    h('h3', {}, p.object.name), badge(p.tone, p.phase), h('span.aside', {}, `in ${p.cluster}, step ${p.step} of ${p.steps}`),
    p.awaits && actionButton({ verb: 'approve', object: p.object })),
  flows(p),
  !p.awaits && p.message && aside(sentence(p.message)));

/** @param {T.List<T.Finding>} list */
function findings(list) {
  if (!list.total) return [empty('No usage is known.', 'It is read from the Prometheus that a cluster’s registration names.')];
  // The bars of a resource share one scale, so that workloads can be compared.
  /** @type {Record<string, number>} */
  const scales = {};
  for (const u of list.items.flatMap((f) => f.usage)) scales[u.resource] = Math.max(scales[u.resource] ?? 0, u.requested, u.used ?? 0, u.high ?? 0);
  return [
    table(['Workload', 'Finding', 'Usage'], list.items.map((f) => [
      [h('b', {}, fullName(f.workload)), aside(`${count(f.replicas, 'replica')} in ${f.cluster}`)],
      [badge(...(roles[f.role] ?? ['idle', 'Passed over'])), ...f.notes.map((note) => aside(note))],
      f.usage.map((u) => usage(u, scales[u.resource])),
    ])),
    pager(list),
  ];
}
