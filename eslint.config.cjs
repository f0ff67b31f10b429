// CommonJS, because only that looks in NODE_PATH, and tools/dev installs the packages in build/.
const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  js.configs.recommended,
  {
    rules: {
      'eqeqeq': 'error',
      'no-regex-spaces': 'off',  // Patterns here match indented text.
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {files: ['query/commands/view/page/*.js'], languageOptions: {globals: globals.browser}},
  {files: ['tools/vscode/*.js'], languageOptions: {globals: globals.node, sourceType: 'commonjs'}},
  {files: ['test/**/*.mjs'], languageOptions: {globals: globals.node}},
  // These also hold functions that run in the page.
  {files: ['test/{bench,pictures}/*.mjs'], languageOptions: {globals: globals.browser}},
];
