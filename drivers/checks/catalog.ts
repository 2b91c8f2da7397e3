export const STAGES = ['install', 'create', 'dispatch', 'journal', 'ui', 'teardown'] as const;
export type Stage = (typeof STAGES)[number];

/** Every check by its stable id, with what it expects. A full lane passes only when each that applies ran and held. */
export const CHECKS = {
  'install.pack': 'the entry packages and their in-scope closure pack',
  'install.npm': 'the packages install into a clean prefix',
  'install.stamp': 'every installed in-scope package carries the stamp of this source',
  'install.complete': 'no in-scope package is missing',
  'install.origin': 'the logs show that the scope came from the one allowed origin',
  'install.files': 'the installed files are those of the tarballs',
  'install.refusal': 'the installer refuses a corrupted archive, and leaves nothing',
  'install.bins': 'every declared bin answers --version and --help',
  'create.run': 'the installed CLI creates a run',
  'dispatch.iterate': 'the orchestrator advances the run',
  'dispatch.agent': 'the agent gets the prompt, and its turn is reported as it ended',
  'dispatch.post': 'the orchestrator records the result as it was posted',
  'dispatch.output': "the run's output holds the results that it was given",
  'dispatch.file': 'the file that the agent was asked for is in the project',
  'journal.valid': 'the journal is where the layout says, whole and consistent',
  'journal.state': 'the journal leaves the run in the expected state',
  'journal.replay': 'copies of the run replay to the same state',
  'journal.discovered': 'the platform finds the run by itself',
  'ui.start': 'the observer starts and serves this project',
  'ui.listed': 'the observer lists the run',
  'ui.open': "the run's page opens and connects to its update stream",
  'ui.status': "the observer shows the run's status",
  'ui.mirror': 'the page shows what the journal holds, event for event',
  'ui.stream': 'updates are pushed to the page, with no reload',
  'ui.approve': 'a breakpoint can be approved in the browser',
  'teardown.processes': 'no process is left',
  'teardown.files': 'no file is left outside the declared layout',
  'teardown.secrets': 'no artifact holds a credential',
} as const satisfies Record<`${Stage}.${string}`, string>;

export type CheckId = keyof typeof CHECKS;
export const CHECK_IDS = Object.keys(CHECKS) as CheckId[];

export function stageOf(id: CheckId): Stage {
  return id.slice(0, id.indexOf('.')) as Stage;
}
