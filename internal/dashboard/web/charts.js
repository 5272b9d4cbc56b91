// Every picture has its figures beside it, and tells its parts apart by pattern.

/** @import * as T from './types.js' */
import { h } from './dom.js';
import { amount, count, fullName, number, percent, resourceName } from './format.js';
import { aside, link } from './parts.js';
import { clusterURL } from './route.js';

// The scheduler uses room past this only when there is no other.
const headroom = 0.8;
const mostShares = 6;

/** @param {number} part @param {number} whole */
const width = (part, whole) => `${whole > 0 ? Math.min(100, (100 * part) / whole) : 0}%`;

/** @param {string} part @param {string} whole @returns "3 of 8 GiB", with a unit that they share named once */
const fraction = (part, whole) => `${part} of ${whole}`.replace(/ (\w+)( of \S+ \1)$/, '$2');

/** @param {string} kind @param {number | undefined} part @param {number} whole */
const fill = (kind, part, whole) => part !== undefined && h('span', { class: kind, '--width': width(part, whole) });

/** @param {Record<string, string>} names by the class of each mark */
export const legend = (names) => h('span.legend', {}, Object.entries(names).map(([kind, name]) => h('span', {}, h('i', { class: kind }), name)));

/** @param {T.Gauge} g */
export function gauge({ resource, capacity, requested, used }) {
  /** @param {number} value */
  const text = (value) => amount(resource, value);
  const rest = requested > capacity ? `${text(requested - capacity)} over ${text(capacity)}` : `${text(capacity - requested)} free`;
  return h('div.gauge', { class: requested > headroom * capacity && 'tight' },
    h('p', {}, h('span', {}, resourceName(resource), ' ', h('b', {}, percent(requested, capacity))), h('span', {}, rest)),
    h('div.track', {}, fill('requested', requested, capacity), fill('used', used, capacity)),
    aside(`${fraction(text(requested), text(capacity))} requested`, used !== undefined && `, ${text(used)} used`));
}

/** @param {T.Gauge[]} all */
export const gauges = (all) => h('div.gauges', {}, all.map(gauge));

/** @param {T.Gauge[]} all */
export const gaugeLegend = (all) => legend({ ...(all.some((g) => g.used !== undefined) && { used: 'used' }), requested: 'requested', free: 'free' });

export const shareLegend = legend({ ready: 'ready', unready: 'not ready', unplaced: 'no place' });

/**
 * Draws an object's replicas, with a bar for each cluster that is as long as its share.
 * @param {T.Row} row
 * @param {number} [most] clusters to draw
 */
export function shares({ placements, unplaced, replicas }, most = mostShares) {
  if (!placements.length && !unplaced) return aside('In no cluster');
  const hidden = placements.length - most;
  return h('div.shares', {},
    placements.slice(0, most).map((p) => {
      const ready = p.staleSince ? 0 : p.readyReplicas;
      const tally = p.staleSince ? 'silent' : replicas ? `${number(ready)}/${number(p.replicas)}` : '';
      return h('div.share', { '--grow': Math.max(p.replicas, 1) },
        h('p', {}, link(clusterURL(p.clusterName), p.clusterName), ' ', h('b', {}, tally)),
        h('div.track.unready', {}, p.replicas || p.staleSince ? fill('ready', ready, p.replicas) : fill('ready', 1, 1)));
    }),
    hidden > 0 && aside(`and ${count(hidden, 'more cluster')}`),
    unplaced > 0 && h('div.share', { '--grow': unplaced }, h('p', {}, 'no place ', h('b', {}, number(unplaced))), h('div.track.unplaced')));
}

/** @param {T.Shift[]} all */
export function shifts(all) {
  const longest = Math.max(...all.map((s) => Math.abs(s.replicas)));
  return h('div.shifts', {}, all.map(({ cluster, replicas }) => h('div', {},
    h('span', {}, cluster),
    h('div.loses', {}, replicas < 0 && fill('unready', -replicas, longest)),
    h('div.gains', {}, replicas > 0 && fill('used', replicas, longest)),
    h('b', {}, `${replicas > 0 ? '+' : '−'}${number(Math.abs(replicas))}`))));
}

/** @param {T.Usage} u @param {number} scale the amount that fills the whole width */
export function usage({ resource, requested, used, high }, scale) {
  const figures = Object.entries({ uses: used, [resource === 'cpu' ? 'P95' : 'peak']: high, requests: requested })
    .flatMap(([name, value]) => (value === undefined ? [] : `${name} ${amount(resource, value)}`));
  if (used === undefined) return aside(`${resourceName(resource)}: ${figures.join(' · ')}; its use is not known`);
  return h('div.gauge', {},
    h('p', {}, h('span', {}, resourceName(resource), ' ', h('b', {}, percent(used, requested))), h('span.aside', {}, figures.join(' · '))),
    h('div.track.open', {}, fill('requested', requested, scale), fill('used', used, scale), fill('high', high, scale)));
}

/**
 * Draws a band from each donor to the receiver, as thick as its part of what is given.
 * @param {T.Plan} plan
 */
export function flows({ donors, receiver }) {
  /** @param {T.Party} party @param {string} verb */
  const box = (party, verb) => h('div.party', {},
    h('p', {}, h('b', {}, fullName(party.workload)), ` ${verb} `,
      party.amounts.map((a) => `${amount(a.resource, a.value)} ${a.resource === 'cpu' ? 'CPU' : `of ${a.resource}`}`).join(' and ') || 'room'),
    aside(party.evidence));
  /** @param {string} resource */
  const given = (resource) => donors.flatMap((d) => d.amounts).reduce((sum, a) => sum + (a.resource === resource ? a.value : 0), 0);
  const weights = donors.map((d) => Math.max(0.05, ...d.amounts.map((a) => a.value / (given(a.resource) || 1))));
  const total = weights.reduce((sum, w) => sum + w, 0);
  const thickness = 36 / Math.max(donors.length, 1) ** 0.5;
  let end = 50 - thickness / 2;
  const bands = weights.map((weight, i) => {
    const size = (thickness * weight) / total;
    const [from, to] = [(100 * (i + 0.5)) / donors.length - size / 2, end];
    end += size;
    return h('path', { d: `M0 ${from}C45 ${from} 45 ${to} 86 ${to}v${size}C45 ${to + size} 45 ${from + size} 0 ${from + size}z` });
  });
  const arrowhead = h('path', { d: `M85 ${50 - thickness * 0.8}L99 50L85 ${50 + thickness * 0.8}z` });
  return h('div.flows', {},
    h('div.donors', {}, donors.map((d) => box(d, 'gives'))),
    h('div.bands', {}, h('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': 'true' }, bands, arrowhead)),
    box(receiver, 'gets'));
}
