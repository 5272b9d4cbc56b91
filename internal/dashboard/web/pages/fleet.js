/** @import * as T from '../types.js' */
import { gauge, gaugeLegend } from '../charts.js';
import { h } from '../dom.js';
import { count, number } from '../format.js';
import { aside, badge, card, code, empty, entry, gap, icon, link, moments, notes, objectLink, tag, when } from '../parts.js';
import { clusterURL, url } from '../route.js';

/** @param {T.Fleet} f */
export const fleet = (f) => [
  h('section.verdict', { class: f.tone },
    icon(f.tone),
    h('div', {}, h('h1', {}, f.headline), f.regionsGap && aside('As last reported. Whether the manager runs cannot be seen with your rights.')),
    h('div.tallies', {}, !f.regionsGap && tally(f.clusters, 'clusters healthy'), tally(f.workloads, 'workloads ready'), tally(f.replicas, 'replicas ready'))),
  gap(f.objectsGap),
  h('div.columns', {},
    h('div', {}, f.concernCount > 0 && concerns(f), regions(f)),
    h('div', {}, losses(f.losses), timeline(f))),
];

/** @param {T.Tally} t @param {string} name */
const tally = ({ well, total }, name) => h('div', {}, h('p', {}, h('b', {}, number(well)), ` / ${number(total)}`), aside(name));

/** @param {T.Fleet} f */
const concerns = (f) => card('Needs attention',
  f.concernCount > f.concerns.length && link(url('/workloads', { state: 'attention' }), `${number(f.concernCount - f.concerns.length)} more`),
  h('ul.entries', {}, f.concerns.map((c) => entry(c.tone, [h('b', {}, objectLink(c.object)), ' ', c.reason], when(c.since, 'for %'), c.message))));

/** @param {T.Fleet} f */
const regions = (f) => card('Regions and clusters', f.regions.length > 0 && gaugeLegend(f.regions.flatMap((r) => r.members).flatMap((m) => m.gauges)),
  gap(f.regionsGap) ?? (!f.regions.length && empty('No cluster has joined.', 'Add one with ', code('atoll join'), '.')),
  h('div.regions', {}, f.regions.map((r) => h('div.region', { '--members': r.members.length }, h('h3', {}, r.name), h('div.members', {}, r.members.map(member))))));

/** @param {T.Member} m */
export const standing = (m) => [badge(m.tone, m.healthy ? m.stale ? 'Last seen healthy' : 'Healthy' : m.reason), m.drained ? tag('Drained') : m.cordoned && tag('Cordoned')];

/** @param {T.Member} m */
const member = (m) => h('article.member', { class: `${m.tone}${m.stale ? ' stale' : ''}`, 'aria-label': m.name, 'data-key': m.name },
  h('header', {}, h('b', {}, link(clusterURL(m.name), m.name)), standing(m)),
  m.gauges.map(gauge),
  aside(count(m.nodes, 'node'), m.stale && ', as last seen'));

/** @param {T.Answer<T.Losses>} answer */
const losses = ({ value, gap: cause }) => card('If a region were lost', value && when(value.time, 'simulated % ago'),
  gap(cause, 'Playing the loss of each region…'),
  value && !value.regions.length && empty('No region has a healthy cluster.'),
  value && h('ul.entries', {}, value.regions.map((loss) => entry(loss.tone,
    [h('b', {}, link(url('/what-if', { region: loss.region }), loss.region)), loss.survives ? ' the fleet survives' : ' the fleet falls short'], '', loss.cost))),
  value && notes(value));

/** @param {T.Fleet} f */
const timeline = (f) => card('What moved, and why', '',
  f.timeline.length ? moments(f.timeline, true) : !f.timelineGap && empty('Nothing has moved.', 'Failovers, failbacks, preemptions and rebalances show here.'),
  gap(f.timelineGap));
