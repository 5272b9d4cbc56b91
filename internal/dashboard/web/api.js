/** @import * as T from './types.js' */

const retryAfter = 1000;
// The server sends a line every second, except while it waits for the hub.
const longestSilence = 20_000;

/**
 * Moves the token out of the address, where it would be bookmarked and shared. It is kept in
 * localStorage, which unlike a cookie belongs to this port alone, so that further tabs work.
 */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  localStorage.setItem('token', token);
  history.replaceState(null, '', location.pathname + location.search);
}

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {RequestInit} init */
async function request(path, init) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(localStorage.getItem('token') ?? '')}` };
  // Under the pages' own referrer policy, some browsers would give the origin as "null".
  const response = await fetch(path, { ...init, headers, referrerPolicy: 'same-origin' });
  if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
  return response;
}

/** @param {T.Action} action @param {AbortSignal} signal @returns {Promise<T.Preview>} */
export const preview = async (action, signal) => (await request('/api/preview', { method: 'POST', body: JSON.stringify(action), signal })).json();

/** @param {T.Action} action @returns {Promise<T.Receipt>} */
export const apply = async (action) => (await request('/api/apply', { method: 'POST', body: JSON.stringify(action) })).json();

/** @typedef {'connecting' | 'live' | 'lost' | 'locked'} Connection */

/**
 * Reports each state of a page, and each sign of life, until the signal says to stop.
 * @param {string} page its path and query
 * @param {AbortSignal} signal
 * @param {(connection: Connection, frame?: T.Frame) => void} report
 */
export async function follow(page, signal, report) {
  while (!signal.aborted) {
    try {
      for await (const line of lines(`/api/pages${page}`, signal)) {
        if (!signal.aborted) report('live', line ? JSON.parse(line) : undefined);
      }
    } catch (error) {
      if (error instanceof Refusal && error.status === 401) return report('locked');
      if (!(error instanceof Broken || error instanceof Refusal)) throw error;
    }
    if (!signal.aborted) report('lost');
    await new Promise((resume) => setTimeout(resume, retryAfter));
  }
}

// Broken tells a failure of the network from a bug, both of which are TypeErrors.
class Broken extends Error {}

/** @param {string} path @param {AbortSignal} signal */
async function* lines(path, signal) {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), longestSilence);
  let timer = watch();
  try {
    const { body } = await request(path, { signal: AbortSignal.any([signal, silence.signal]) });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = '', chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      clearTimeout(timer);
      timer = watch();
      const parts = (rest + chunk.value).split('\n');
      rest = parts.pop() ?? '';
      yield* parts;
    }
  } catch (cause) {
    throw cause instanceof Refusal ? cause : new Broken('the stream broke', { cause });
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}
