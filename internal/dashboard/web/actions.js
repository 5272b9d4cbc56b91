// The dialog of an action. Nothing can be confirmed but what has just been previewed.

/** @import * as T from './types.js' */
/** @import { Content } from './dom.js' */
import { apply, preview, Refusal } from './api.js';
import { byId, field, h, render } from './dom.js';
import { fullName, sentence } from './format.js';
import { forecast } from './outcome.js';
import { button, gap, icon, notes, notice } from './parts.js';

const typingPause = 250;
const receiptTime = 8000;

/** @type {Record<T.Verb, string>} */
const names = {
  scale: 'Scale', suspend: 'Suspend', resume: 'Resume', cordon: 'Cordon', drain: 'Drain', uncordon: 'Uncordon',
  'pause-rollout': 'Pause rollout', 'resume-rollout': 'Resume rollout', approve: 'Approve',
};

const dialog = /** @type {HTMLDialogElement} */ (byId('action'));

/** @param {T.Action} action as it is first proposed @param {string} [caution] */
export const actionButton = (action, caution) => button(names[action.verb], () => new Ask(action, caution).open());

class Ask {
  /** @type {T.Answer<T.Preview>} */
  answer = {};
  applying = false;
  asking = new AbortController();

  /** @param {T.Action} action @param {string} [caution] */
  constructor(action, caution) {
    this.action = action;
    this.caution = caution;
  }

  open() {
    dialog.replaceChildren();
    dialog.onclose = () => {
      if (!dialog.open) this.asking.abort(); // Otherwise it is the last dialog's event, come late.
    };
    dialog.oncancel = (event) => {
      if (this.applying) event.preventDefault(); // The result of a write must be seen.
    };
    this.edit({});
    dialog.showModal();
  }

  /** @param {Partial<T.Action>} changes */
  async edit(changes) {
    this.asking.abort();
    const { signal } = (this.asking = new AbortController());
    this.action = { ...this.action, ...changes };
    this.show({ gap: { kind: 'loading', message: '' } });
    await new Promise((resume) => setTimeout(resume, typingPause));
    const answer = await preview(this.action, signal).then((value) => ({ value }), failure);
    if (!signal.aborted) this.show(answer);
  }

  /** @param {Event} event */
  async confirm(event) {
    event.preventDefault();
    if (!this.answer.value || this.applying) return;
    this.applying = true;
    this.show(this.answer);
    try {
      acknowledge((await apply(this.action)).message);
      dialog.close();
    } catch (error) {
      this.applying = false;
      this.show(failure(error));
    }
  }

  /** @param {T.Answer<T.Preview>} answer */
  show(answer) {
    this.answer = answer;
    const { verb, object } = this.action;
    render(dialog, [h('form', { onsubmit: (event) => this.confirm(event) },
      h('h2', { id: 'action-title' }, `${names[verb]}: ${fullName(object)}`),
      h('fieldset', { disabled: this.applying }, this.fields()),
      this.caution && notice('warn', this.caution),
      h('div.preview', { 'aria-live': 'polite' }, gap(answer.gap, 'Working out what would happen…'), answer.value && consequences(answer.value)),
      h('div.actions', {},
        h('button', { type: 'button', disabled: this.applying, onclick: () => dialog.close() }, 'Cancel'),
        h('button.primary', { type: 'submit', disabled: !answer.value || this.applying }, `Confirm: ${names[verb].toLowerCase()}`)))]);
  }

  /** @returns {Content} */
  fields() {
    const { verb, replicas, scope } = this.action;
    if (verb === 'scale') {
      /** @param {Event} event */
      const oninput = (event) => this.edit({ replicas: field(event).validity.valid ? field(event).valueAsNumber : undefined });
      return h('label', {}, 'Replicas', h('input', { type: 'number', min: 0, max: 2 ** 31 - 1, required: true, value: String(replicas ?? ''), oninput }));
    }
    return scope && /** @type {const} */ (['scheduling', 'delivery']).map((part) => h('label', {},
      h('input', { type: 'checkbox', checked: scope[part], onchange: (event) => this.edit({ scope: { ...scope, [part]: field(event).checked } }) }), part));
  }
}

/** @param {T.Preview} p */
const consequences = ({ lines, outcome }) => [
  ...lines.map((line) => h('p', {}, line)),
  ...(outcome.value ? [...forecast(outcome.value), ...notes(outcome.value)] : []),
  outcome.gap && notice('idle', `The hub would accept this, but where replicas would go is not known: ${outcome.gap.message}.`),
];

/** @param {unknown} error @returns {{gap: T.Gap}} */
function failure(error) {
  if (error instanceof Refusal) return { gap: { kind: error.status === 403 ? 'forbidden' : 'failed', message: error.message } };
  return { gap: { kind: 'failed', message: 'the dashboard did not answer: see whether it still runs' } };
}

let receiptTimer = 0;

/** @param {string} message */
function acknowledge(message) {
  render(byId('receipt'), [h('div', {}, icon('good'), sentence(message))]);
  clearTimeout(receiptTimer);
  receiptTimer = setTimeout(() => render(byId('receipt'), []), receiptTime);
}
