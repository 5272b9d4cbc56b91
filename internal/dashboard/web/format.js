/** @param {number} n */
export const number = (n) => n.toLocaleString('en', { maximumFractionDigits: Math.abs(n) < 10 ? 2 : Math.abs(n) < 100 ? 1 : 0 });

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

/** @param {number} part @param {number} whole */
export const percent = (part, whole) => `${whole > 0 ? Math.round((100 * part) / whole) : 0}%`;

/** @param {string} resource @param {number} value in cores, bytes or units */
export function amount(resource, value) {
  if (resource === 'cpu' && value > 0 && value < 0.1) return `${number(value * 1000)}m`;
  if (!/memory|storage|^hugepages-/.test(resource) || value <= 0) return number(value);
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  const power = Math.min(Math.max(Math.floor(Math.log2(value) / 10), 0), units.length - 1);
  return `${number(value / 1024 ** power)} ${units[power]}`;
}

/** @param {string} resource */
export const resourceName = (resource) => (resource === 'cpu' ? 'CPU' : resource.includes('/') ? resource : capital(resource));

/** @param {Record<string, string>} [list] */
export const requests = (list = {}) => Object.entries(list).map(([name, quantity]) => `${quantity} ${name === 'cpu' ? 'CPU' : name}`).join(', ');

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text a message of Go's */
export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? '' : '.');

/** @param {string} time @returns how long ago it was, such as "3m" */
export function age(time) {
  const seconds = Math.max(0, (Date.now() - Date.parse(time)) / 1000);
  const [unit, length] = Object.entries({ d: 86400, h: 3600, m: 60 }).find(([, least]) => seconds >= least) ?? ['s', 1];
  return Math.floor(seconds / length) + unit;
}

/** @param {{namespace?: string, name: string}} object */
export const fullName = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);
