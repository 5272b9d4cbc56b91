/** @import * as T from '../types.js' */
import { actionButton } from '../actions.js';
import { shareLegend, shares } from '../charts.js';
import { field, h } from '../dom.js';
import { count, fullName, number, percent, requests, sentence } from '../format.js';
import { aside, badge, card, empty, events, facts, gap, heading, link, notes, notice, table, tag, when } from '../parts.js';
import { clusterURL, go, objectURL, withQuery } from '../route.js';

/** @param {T.Workload} w */
export function workload(w) {
  const { object, policy, tone, reason, message, replicas, readyReplicas } = w.row;
  const hpa = w.autoscaler.value;
  const scope = { scheduling: true, delivery: true };
  return [
    heading(fullName(object), [badge(tone, reason), object.kind, policy && h('span', {}, 'placed by ', link('/policies', `${policy.kind} ${policy.name}`))],
      w.count !== undefined && actionButton({ verb: 'scale', object, replicas: w.count }, hpa?.central ? `The HPA ${hpa.name} sets this count, and will change it again.` : ''),
      actionButton({ verb: 'suspend', object, scope }),
      w.suspension && actionButton({ verb: 'resume', object, scope })),
    tone !== 'good' && message && notice(tone, message),
    w.suspension && notice('warn', sentence(w.suspension)),
    card(replicas ? `${number(readyReplicas)} of ${count(replicas, 'replica')} ready` : 'Copies', shareLegend,
      shares(w.row, Infinity),
      w.companions.length > 0 && h('div.tags', {}, aside('Goes with'), w.companions.map((c) => link(objectURL(c), `${c.kind} ${c.name}`)))),
    explanation(w.explanation),
    h('div.columns', {},
      h('div', {}, rollout(w), manifest(w)),
      h('div', {}, autoscaler(w.autoscaler), events(w))),
  ];
}

/** @param {T.Workload['explanation']} answer */
const explanation = ({ value: e, gap: cause }) => card('Why it is placed so', e && when(e.time, 'as of % ago'),
  gap(cause, 'Asking the planner…'),
  e && [
    facts({
      Strategy: e.strategy, Priority: String(e.priority), 'Each replica requests': requests(e.requests),
      'Last move': e.lastMove && `${e.lastMove.reason}: ${e.lastMove.message}`, Waits: e.reason && `${e.reason}: ${e.message}`,
    }),
    e.clusters.length > 0 && h('div.scroll', { tabindex: 0 },
      table(['Cluster', 'Verdict', '#Rank', '#Replicas', '#Room for', '#Full', '#Score', 'What limits its room'], e.clusters.map(candidate))),
    ...notes(e),
  ]);

/** @param {T.Candidate} c */
const candidate = (c) => [
  [h('b', {}, link(clusterURL(c.name), c.name)), ' ', h('span.aside', {}, c.region)],
  badge(c.verdict === 'Eligible' ? 'good' : c.verdict === 'Unhealthy' ? 'bad' : 'idle', c.verdict),
  c.scores?.rank ?? '–',
  h('b', {}, c.planned === c.replicas ? c.replicas : `${c.replicas} → ${c.planned}`),
  c.room === undefined ? '–' : number(c.room),
  c.scores ? percent(c.scores.utilization, 1) : '–',
  c.scores?.score.toFixed(2) ?? '–',
  c.limit ?? '–',
];

/** @param {T.Workload} w */
function rollout({ rollout: { value: r, gap: cause }, row: { object } }) {
  if (!r?.staged) return card('Rollout', '', gap(cause) ?? empty('A change reaches every cluster at once.', 'Set rollout.stages in its placement to try one on a canary first.'));
  const state = r.halted ? badge('bad', 'Halted') : r.paused ? badge('warn', 'Paused') : r.underway ? badge('busy', 'Under way') : badge('good', 'Complete');
  return card('Rollout', [state, actionButton({ verb: r.paused || r.halted ? 'resume-rollout' : 'pause-rollout', object })],
    table(['Stage', 'Cluster', 'Revision', '#Ready', 'State', 'Soak'], r.rows.map((row) =>
      [h('b', {}, row.stage), link(clusterURL(row.cluster), row.cluster), row.revision, `${row.ready}/${row.running}`, row.state, row.soak || '–'])));
}

/** @param {T.Workload['autoscaler']} answer */
const autoscaler = ({ value: a, gap: cause }) => card('Autoscaler', a && tag(a.name), a ? [
  facts({ Now: a.central && String(a.current), Wants: a.central && String(a.desired), Range: `${a.min} to ${a.max}` }),
  ...a.metrics.map((metric) => h('p', {}, metric)),
  !a.central && notice('idle', 'It lacks the label atoll.io/centralized-hpa-enabled, so it does not scale over the fleet.'),
  ...a.problems.map((problem) => notice('warn', sentence(problem))),
] : gap(cause) ?? empty('No HPA on the hub scales this.'));

/** @param {T.Workload} w */
function manifest({ members, member, manifest: { value: m, gap: cause } }) {
  if (!members.length) return card('Manifest', '', empty('No cluster is sent a copy.'));
  return card('Manifest',
    h('label', {}, 'as sent to', h('select', { value: member, onchange: (event) => go(withQuery({ member: field(event).value }), { replace: true }) },
      members.map((name) => h('option', { value: name }, name)))),
    gap(cause),
    m?.message && aside(`${m.state}: ${m.message}`),
    m?.yaml && h('pre.scroll', { tabindex: 0 }, m.yaml));
}
