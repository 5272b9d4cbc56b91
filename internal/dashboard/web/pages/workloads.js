/** @import * as T from '../types.js' */
import { shareLegend, shares } from '../charts.js';
import { field, h } from '../dom.js';
import { count, number } from '../format.js';
import { aside, badge, card, code, empty, gap, heading, link, objectCell, pager, table } from '../parts.js';
import { go, query, withQuery } from '../route.js';

/** @param {T.Workloads} w */
export const workloads = (w) => [
  heading('Workloads', 'All that Atoll places, with what needs attention first.'),
  gap(w.gap),
  h('div.filters', { role: 'search' },
    h('input', { type: 'search', placeholder: 'Search by name, kind or reason', 'aria-label': 'Search', value: query().get('q') ?? '', oninput: filter('q') }),
    choice('state', ['attention', 'changing', 'ready']), choice('namespace', w.namespaces), choice('kind', w.kinds), choice('cluster', w.clusters),
    query().has('policy') && link(withQuery({ policy: '', page: '' }), `Placed by ${query().get('policy')} ✕`)),
  card(count(w.rows.total, 'workload'), shareLegend, w.rows.total ? rows(w.rows) : w.any
    ? empty('Nothing matches.', link('/workloads', 'Clear the filters'))
    : empty('Nothing is placed yet.', 'Apply a GlobalWorkload or a PropagationPolicy, as in ', code('kubectl apply -f examples/hello.yaml'), '.')),
];

/** @param {string} name @returns {(event: Event) => void} */
const filter = (name) => (event) => go(withQuery({ [name]: field(event).value, page: '' }), { replace: true });

/** @param {string} name @param {string[]} options */
function choice(name, options) {
  const value = query().get(name) ?? '';
  return h('select', { 'aria-label': name, value, onchange: filter(name) },
    [...new Set(['', ...options, value])].map((option) => h('option', { value: option }, option || `Any ${name}`)));
}

/** @param {T.List<T.Row>} list @param {boolean} [here] whether it has only one cluster's shares */
export const rows = (list, here) => [
  table(['Workload', 'Status', ...(here ? ['#Ready in all', 'Replicas here'] : ['#Ready', 'Replicas by cluster'])], list.items.map((r) => [
    objectCell(r.object, r.policy && `policy ${r.policy.name}`),
    [badge(r.tone, r.reason), r.tone !== 'good' && aside(r.message)],
    r.replicas ? `${number(r.readyReplicas)}/${number(r.replicas)}` : '–',
    shares(here ? { ...r, unplaced: 0 } : r),
  ])),
  pager(list),
];
