/** @import * as T from '../types.js' */
import { shifts } from '../charts.js';
import { field, h } from '../dom.js';
import { count, sentence } from '../format.js';
import { changes } from '../outcome.js';
import { aside, badge, card, empty, gap, heading, icon, link, notes, pager, when } from '../parts.js';
import { go, query, withQuery } from '../route.js';

/** @param {T.WhatIf} w @param {boolean} answered whether it is for the switches as they now stand */
export function whatIf(w, answered) {
  const asked = query().has('region') || query().has('cluster');
  const { value, gap: cause } = answered ? w.outcome : { value: undefined, gap: /** @type {T.Gap} */ ({ kind: 'loading', message: '' }) };
  return [
    heading('What if', 'Switch off regions or clusters. The scheduler’s own planner plays the outage on a copy, and the fleet is not touched.'),
    h('div.columns.narrow-first', {},
      h('div', {}, card('Regions and clusters', asked && link('/what-if', 'All on'),
        gap(w.regionsGap) ?? (!w.regions.length && empty('No cluster has joined.')), w.regions.map(region))),
      h('div', { 'aria-live': 'polite' }, asked
        ? [gap(cause, 'Playing the outage…'), ...(value ? outcome(value) : [])]
        : card('Outcome', '', empty('Everything is on.', 'Switch something off to see what moves, and what no longer fits.')))),
  ];
}

/** @param {T.Region} r */
const region = (r) => h('div.switches', { role: 'group', 'aria-label': r.name },
  toggle('region', r.name, false),
  r.members.map((m) => toggle('cluster', m.name, query().getAll('region').includes(r.name), !m.healthy)));

/** @param {'region' | 'cluster'} kind @param {string} name @param {boolean} implied by its region @param {boolean} [down] */
function toggle(kind, name, implied, down) {
  const off = query().getAll(kind);
  const on = !implied && !off.includes(name);
  /** @param {Event} event */
  const onchange = (event) => go(withQuery({ [kind]: field(event).checked ? off.filter((other) => other !== name) : [...off, name], page: '' }));
  return h('label', { class: `${kind}-switch`, 'data-key': `${kind} ${name}` },
    h('input', { type: 'checkbox', role: 'switch', name: kind, value: name, checked: on, disabled: implied, onchange }),
    h('span', {}, name), down ? badge('bad', 'Unhealthy') : h('span.aside', { 'aria-hidden': 'true' }, on ? 'on' : 'off'));
}

/** @param {T.Outcome} o */
function outcome(o) {
  const lost = o.lost && o.lost.length <= 3 ? o.lost.join(', ') : count(o.lost?.length ?? 0, 'cluster');
  return [
    o.verdict && h('section.verdict', { class: o.verdict.tone }, icon(o.verdict.tone), h('div', {},
      h('h2', {}, `The fleet would ${o.verdict.survives ? '' : 'not '}survive the loss of ${lost}`),
      o.verdict.cost && h('p', {}, sentence(o.verdict.cost)), aside(when(o.time, 'Simulated % ago.')), notes(o))),
    o.shifts.length > 0 && card('Replicas lost and gained', '', shifts(o.shifts)),
    card('What would change', count(o.changes.total, 'workload'), o.changes.total ? changes(o.changes.items) : empty('No workload would be touched.'), pager(o.changes)),
  ];
}
