// The generic faults are written for babysitter's verbs, its journal and its observer.
import { whyNotApplicable } from '../../drivers/faults/catalog.ts';
import type { Fault } from '../../drivers/faults/schema.ts';
import { laneChecks } from '../../drivers/lane/applicable.ts';
import type { Platform } from '../../drivers/platform/schema.ts';
import { SUITE_STAGES, whyWithout } from '../../drivers/platform/stages.ts';

function whyForeign(platform: Platform): string | undefined {
  if (platform.orchestrator?.commands)
    return "it spoils babysitter's verbs, and the config has orchestrator.commands";
  return whyWithout(platform, ...SUITE_STAGES);
}

/** Leaving something behind takes no verb, so on another platform every call of the bin does it. */
export function fitted(generic: Fault, platform: Platform): Fault {
  const { stage, wrap } = generic;
  if (stage !== 'teardown' || !wrap || !whyForeign(platform)) return generic;
  return {
    ...generic,
    wrap: { ...wrap, when: undefined },
    message: generic.message?.replace('1 process was left', 'left running'),
    test: platform.testDir ? undefined : generic.test,
  };
}

function whyNoGeneric({ stage, wrap }: Fault, platform: Platform): string | undefined {
  if (stage === 'teardown') return undefined;
  if (wrap?.bin !== 'orchestrator') return whyWithout(platform, ...SUITE_STAGES);
  if (wrap.after.length > 0 && platform.journal.reader)
    return "it spoils babysitter's journal, and the config has journal.reader";
  return whyForeign(platform);
}

export function whyUnfit(fault: Fault, platform: Platform, generic: boolean): string | undefined {
  const { stage, checks, wrap, observer, lane } = fault;
  const plan = laneChecks(platform);
  // A fault brings its own form of install, and its own secret.
  const excused = checks.filter((id) => !/^(install|teardown)\./.test(id)).map((id) => plan[id]);
  const reasons = [
    whyWithout(platform, stage),
    lane ? whyWithout(platform, 'dispatch', 'ui') : excused.find((why) => typeof why === 'string'),
    checks.includes('journal.golden') && !platform.goldens.dir && 'the config has no goldens.dir',
    wrap?.bin === 'orchestrator' && !platform.orchestrator && 'the config has no orchestrator.bin',
    observer && !platform.observer && 'the config has no observer',
    generic && whyNoGeneric(fault, platform),
    whyNotApplicable(fault, platform),
  ];
  return reasons.find((reason) => typeof reason === 'string');
}
