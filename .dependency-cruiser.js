// The rules of "npm run lint:imports". An import of a type counts like any other.

/** What the package leaves out. */
const development = '^scripts/dev/|/testing/|^e2e-tests/(?!platform/)';

/**
 * Lets each of the `folders` in `parent` import only those before it.
 * @param {string} parent
 * @param {string[]} folders
 * @returns {import('dependency-cruiser').IForbiddenRuleType[]}
 */
function layers(parent, folders) {
  return folders.slice(0, -1).map((folder, index) => ({
    name: 'layers',
    comment: `The order is ${folders.join(', ')}. Each folder imports only those before it.`,
    from: { path: `^${parent}${folder}/` },
    to: { path: `^${parent}(${folders.slice(index + 1).join('|')})/` },
  }));
}

/** @type {import('dependency-cruiser').IForbiddenRuleType[]} */
const rules = [
  { name: 'file-cycle', from: {}, to: { circular: true } },
  // A subfolder is a part of its parent here, so the files of the two may import each other.
  { name: 'folder-cycle', scope: 'folder', from: {}, to: { circular: true } },
  ...layers('', ['drivers', 'assertions', 'fixtures', 'e2e-tests', 'scripts']),
  ...layers('drivers/', [
    'core',
    'install',
    'agents',
    'platforms',
    'teardown',
    'secrets',
    'explore',
    'config',
    'lane',
  ]),
  ...layers('scripts/', ['report', 'lane', 'tools', 'cli', 'dev']),
  {
    name: 'layers',
    comment: 'The loose files of scripts/ come before its folders. Only the entry, cli.ts, imports those.',
    from: { path: '^scripts/[^/]+$', pathNot: '^scripts/cli\\.ts$' },
    to: { path: '^scripts/[^/]+/' },
  },
  {
    name: 'playwright-in-drivers',
    comment: 'Drivers are plain async code, without Playwright.',
    from: { path: '^drivers/' },
    to: { path: '(^|node_modules/)(@playwright/|playwright(-core)?(/|$))' },
  },
  {
    name: 'development-code',
    comment: 'The package leaves this file out, so shipped code cannot import it.',
    from: { pathNot: development },
    to: { path: development },
  },
  {
    name: 'development-dependency',
    comment: 'Users do not have our devDependencies.',
    from: { pathNot: development },
    to: { dependencyTypes: ['npm-dev'], dependencyTypesNot: ['npm', 'npm-peer'] },
  },
  {
    name: 'reference-platform',
    comment: 'The reference platform shares no code with the framework, since a shared bug would cancel out.',
    from: { path: '^fixtures/reference-platform/packages/' },
    to: { path: '^(drivers|assertions|fixtures/(?!reference-platform/)|dist/|platform-e2e)' },
  },
];

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    // Tests and their helpers may import any layer.
    exclude: '\\.test\\.ts$|^e2e-tests/released/',
    doNotFollow: 'node_modules|/testing/',
    tsPreCompilationDeps: true,
    skipAnalysisNotInRules: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
