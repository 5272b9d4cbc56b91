// What surrounds every page.

/** @import * as T from './types.js' */
/** @import { Connection } from './api.js' */
/** @import { Content } from './dom.js' */
import { byId, field, h } from './dom.js';
import { number, sentence } from './format.js';
import { aside, badge, code, notice, when } from './parts.js';

/** @param {string} theme "light", "dark" or "system" */
export function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem('theme', theme);
}

/** @param {T.Shell} [state] */
function navigation(state) {
  const section = `/${location.pathname.split('/')[1]}`.replace('/clusters', '/');
  /** @param {string} href @param {string} name @param {number} [tally] */
  const item = (href, name, tally) =>
    h('a', { href, 'aria-current': href === section && 'page' }, name, tally ? h('span.tally', {}, number(tally)) : '');
  return h('nav', { 'aria-label': 'Sections' },
    item('/', 'Fleet'), item('/workloads', 'Workloads'), item('/policies', 'Policies'), item('/queue', 'Queue', state?.waiting),
    item('/what-if', 'What if'), item('/rebalance', 'Rebalance', state?.proposals));
}

/** @param {Connection} connection @param {T.Shell} [state] */
function liveness(connection, state) {
  if (connection === 'connecting') return badge('busy', 'Connecting');
  return connection === 'live' && !state?.outage ? badge('good', 'Live') : badge('bad', 'Disconnected');
}

/** @param {Connection} connection @param {T.Shell | undefined} state @param {string | undefined} heard */
const alarms = (connection, state, heard) => h('div.alarms', { role: 'alert' },
  connection === 'lost' && notice('bad', h('b', {}, 'The dashboard does not answer. '), 'Trying again: is ', code('atoll dashboard'), ' still running?',
    heard && aside('This page was last current ', when(heard), '.')),
  connection === 'live' && state?.outage && notice('bad', h('b', {}, 'The hub does not answer. '), 'This is the last that was seen. Trying again.', aside(state.outage)),
  state?.warnings.map((warning) => notice('warn', sentence(warning))));

/** @param {Event} event */
function skip(event) {
  event.preventDefault();
  byId('main').focus();
}

/**
 * @param {Connection} connection
 * @param {T.Shell | undefined} state
 * @param {string | undefined} heard when the server was last heard from
 * @param {Content} page
 */
export const shell = (connection, state, heard, page) => [
  h('a.skip', { href: '#main', onclick: skip }, 'Skip to the page'),
  h('header.top', {},
    h('a.brand', { href: '/' }, h('img', { src: '/web/icon.svg', alt: '' }), 'Atoll'),
    navigation(state),
    h('div.session', {},
      h('span.aside', {}, state && [state.user && `${state.user} on `, h('b', {}, state.hub), state.namespaces.length > 0 && `, in ${state.namespaces.join(', ')}`]),
      liveness(connection, state),
      h('select', { 'aria-label': 'Theme', value: document.documentElement.dataset.theme, onchange: (event) => setTheme(field(event).value) },
        ['System', 'Light', 'Dark'].map((name) => h('option', { value: name.toLowerCase() }, name))))),
  h('main', { id: 'main', tabindex: -1, class: (connection === 'lost' || Boolean(state?.outage)) && 'stale' }, alarms(connection, state, heard), h('div.page', {}, page)),
];
