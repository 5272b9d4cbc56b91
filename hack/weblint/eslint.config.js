import js from '@eslint/js';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'createContextualFragment', 'srcdoc', 'write'];

export default [
  js.configs.recommended,
  {
    rules: {
      'no-undef': 'off', // tsc knows the browser's names.
      'no-restricted-properties': ['error', ...markup.map((property) => ({ property, message: 'Build elements with dom.js, so that text stays text.' }))],
      'no-eval': 'error',
      'no-var': 'error',
      'no-shadow': 'error',
      'prefer-const': 'error',
      eqeqeq: 'error',
      'max-lines': ['error', 400],
    },
  },
];
