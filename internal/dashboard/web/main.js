/** @import * as T from './types.js' */
/** @import { Connection } from './api.js' */
/** @import { Content } from './dom.js' */
import { follow, takeToken } from './api.js';
import { byId, renderKeepingFocus } from './dom.js';
import { cluster } from './pages/cluster.js';
import { fleet } from './pages/fleet.js';
import { policies } from './pages/policies.js';
import { queue } from './pages/queue.js';
import { rebalance } from './pages/rebalance.js';
import { whatIf } from './pages/whatif.js';
import { workload } from './pages/workload.js';
import { workloads } from './pages/workloads.js';
import { code, gap, heading, link, notice } from './parts.js';
import { followLink } from './route.js';
import { setTheme, shell } from './shell.js';

/** @type {{connection: Connection, path: string, frame?: T.Frame, shell?: T.Shell, heard?: string, answered: boolean}} */
const state = { connection: 'connecting', path: location.pathname, answered: false };
let following = new AbortController();

/** @returns {Content} */
function page() {
  const f = state.frame;
  if (state.connection === 'locked') {
    return [heading('This page needs its token', ''),
      notice('lock', 'Open the address that ', code('atoll dashboard'), ' printed. Each run has a new one. For a sandbox, ', code('atoll sandbox status'), ' shows it.')];
  }
  if (!f) return state.connection !== 'lost' && gap({ kind: 'loading', message: '' });
  if (f.fleet) return fleet(f.fleet);
  if (f.workloads) return workloads(f.workloads);
  if (f.workload) return workload(f.workload);
  if (f.cluster) return cluster(f.cluster);
  if (f.policies) return policies(f.policies);
  if (f.queue) return queue(f.queue);
  if (f.whatIf) return whatIf(f.whatIf, state.answered);
  if (f.rebalance) return rebalance(f.rebalance);
  return [heading(f.gap?.kind === 'forbidden' ? 'Not allowed' : 'Not found', link('/', 'Back to the fleet')), gap(f.gap)];
}

function draw() {
  renderKeepingFocus(byId('app'), shell(state.connection, state.shell, state.heard, page()), 'main');
  document.title = [document.querySelector('h1')?.textContent, 'Atoll'].filter(Boolean).join(' · ');
}

// A new query keeps the old rows until the new ones come, so that a search does not flicker.
function open() {
  following.abort();
  following = new AbortController();
  takeToken();
  const moved = state.path !== location.pathname;
  Object.assign(state, { path: location.pathname, answered: false }, moved && { frame: undefined });
  draw();
  if (moved) {
    /** @type {HTMLDialogElement} */ (byId('action')).close();
    byId('main').focus();
    scrollTo(0, 0);
  }
  // A browser has six connections for all the tabs of a site, and an unseen page should cost the hub nothing.
  if (document.hidden) return;
  follow(location.pathname + location.search, following.signal, (connection, frame) => {
    Object.assign(state, { connection }, connection === 'live' && { heard: new Date().toISOString() }, frame && { frame, shell: frame.shell, answered: true });
    draw();
  });
}

setTheme(localStorage.getItem('theme') ?? 'system');
addEventListener('popstate', open);
addEventListener('click', followLink);
document.addEventListener('visibilitychange', open);
open();
