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
  'install.bins': 'every declared bin starts',
  'create.session': 'the test session signs in',
  'create.seed': 'the cluster stores what a dispatch needs',
  'create.run': 'the platform creates a run',
  'dispatch.iterate': 'the orchestrator advances the run',
  'dispatch.agent': 'the agent gets the prompt, and its turn is reported as it ended',
  'dispatch.post': 'the orchestrator records the result as it was posted',
  'dispatch.asked': 'the run asks for each task of its process, once',
  'dispatch.decision': 'an approval holds the decision and the comment that it was given',
  'dispatch.guard': 'a wrong or repeated command is refused, and changes nothing',
  'dispatch.idle': 'an iteration with nothing new to work on changes nothing',
  'dispatch.output': "the run's output holds the results that it was given",
  'dispatch.file': 'the file that the agent was asked for is in the project',
  'dispatch.phase': "the run's resource reaches the expected phase",
  'journal.valid': 'the journal is where the layout says, whole and consistent',
  'journal.state': 'the journal leaves the run in the expected state',
  'journal.status': "the platform's own status agrees with the journal",
  'journal.damage': 'the platform refuses to go on with a damaged journal',
  'journal.replay': 'copies of the run replay to the same state',
  'journal.discovered': 'the platform finds the run by itself',
  'journal.golden': "the run's journal and agent events are those of its golden",
  'ui.start': 'each UI starts and serves this project',
  'ui.stop': "SIGTERM to a UI's command ends it, and all that it started",
  'ui.port': 'a UI whose port is taken says so, and does not report success',
  'ui.listed': 'the run is listed',
  'ui.list-status': 'the list has the run once, with its true status',
  'ui.new-run': 'a new run appears on an open list',
  'ui.open': 'the page opens, and connects to its update stream',
  'ui.status': "the run's status is shown",
  'ui.events': "the run's events are shown",
  'ui.text': 'markup and non-Latin text show as text',
  'ui.mirror': 'every UI shows what the journal or the resource holds',
  'ui.stream': 'updates reach the page with no reload',
  'ui.recovery': 'an open page catches up after a restart of its server',
  'ui.damage': 'a run with a damaged journal does not look healthy',
  'ui.pending': 'a pending approval is shown',
  'ui.approve': 'an approval can be given in the browser',
  'ui.reject': 'an approval can be refused in the browser',
  'ui.comment': 'the comment that is written in the browser is stored with the decision',
  'ui.accessibility': 'axe-core finds no violation in the main views',
  'ui.detail': "the run's detail page renders",
  'ui.isolation': 'another org does not see the run',
  'ui.signed-out': 'a signed-out visitor does not see the run',
  'teardown.processes': 'no process is left',
  'teardown.files': 'no file is left outside the declared layout',
  'teardown.cluster': 'all that the run created in the cluster is gone',
  'teardown.secrets': 'no artifact holds a credential',
} as const satisfies Record<`${Stage}.${string}`, string>;

export type CheckId = keyof typeof CHECKS;
export const CHECK_IDS = Object.keys(CHECKS) as CheckId[];

export function checkStage(id: CheckId): Stage {
  return id.slice(0, id.indexOf('.')) as Stage;
}
