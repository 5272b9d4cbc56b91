// The address is the whole of a page's state.

/** @import * as T from './types.js' */

/** @param {string} url @param {{replace?: boolean}} [options] */
export function go(url, { replace = false } = {}) {
  history[replace ? 'replaceState' : 'pushState'](null, '', url);
  dispatchEvent(new PopStateEvent('popstate'));
}

export const query = () => new URLSearchParams(location.search);

/**
 * Returns the present address with other values of some parameters. An empty one is left out.
 * @param {Record<string, string | string[]>} changes
 */
export function withQuery(changes) {
  const next = query();
  for (const [name, values] of Object.entries(changes)) {
    next.delete(name);
    for (const value of [values].flat().filter(Boolean)) next.append(name, value);
  }
  return next.size ? `${location.pathname}?${next}` : location.pathname;
}

/** @param {string} path @param {Record<string, string>} parameters */
export const url = (path, parameters) => `${path}?${new URLSearchParams(parameters)}`;

/** @param {string} name */
export const clusterURL = (name) => `/clusters/${encodeURIComponent(name)}`;

/** @param {T.ObjectReference} object */
export function objectURL({ apiVersion, kind, namespace, name }) {
  const group = apiVersion.includes('/') ? apiVersion.split('/')[0] : '';
  if (group === 'atoll.io' && kind === 'ClusterRegistration') return clusterURL(name);
  if (group === 'atoll.io' && kind === 'RebalancePlan') return '/rebalance';
  if (group === 'atoll.io' && kind.endsWith('Policy')) return '/policies';
  return `/workloads/${[namespace || '-', group ? `${kind}.${group}` : kind, name].map(encodeURIComponent).join('/')}`;
}

/**
 * Follows a plain click on a link without loading the page again.
 * @param {MouseEvent} event
 */
export function followLink(event) {
  const link = event.target instanceof Element && event.target.closest('a');
  if (!link || link.hash || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href);
}
