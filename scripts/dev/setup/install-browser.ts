import { describeProblem, toProblem } from '../../../drivers/core/errors.ts';
import { configuredBrowser, findBrowser } from '../../../drivers/core/browser.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { downloadedBrowser } from '../../downloaded-browser.ts';
import { browserInstallers, provideBrowser } from './provide-browser.ts';

try {
  // Whoever names a browser wants that one, not a download.
  const installers = configuredBrowser({}) ? [] : browserInstallers();
  await provideBrowser(() => findBrowser({ downloaded: downloadedBrowser }), installers, console.error);
} catch (error) {
  const problem = toProblem(error);
  console.error(`${problem.kind}: ${describeProblem(problem)}`);
  process.exitCode = EXIT_CODES[problem.kind];
}
