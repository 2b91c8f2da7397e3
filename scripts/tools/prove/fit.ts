// The generic faults are written for babysitter's verbs, its journal and its observer.
import { whyNotApplicable, type Fault } from '../../../drivers/lane/faults/schema.ts';
import { BASIC_PROCESSES } from '../../../drivers/platforms/driver.ts';
import { PAGE_OBJECTS } from '../../../fixtures/page-objects.ts';
import { laneChecks } from '../../../drivers/lane/applicable.ts';
import type { LaneConfig } from '../../../drivers/config/schema.ts';
import { whyLacking } from '../../../drivers/config/needs.ts';
import { whyWithout } from '../../../drivers/config/stages.ts';

function whyForeign(config: LaneConfig): string | undefined {
  if (config.driver) return "it spoils babysitter's verbs, and the config has a driver";
  if (config.orchestrator?.commands)
    return "it spoils babysitter's verbs, and the config has orchestrator.commands";
  return whyLacking(config, 'runs', ...BASIC_PROCESSES);
}

/** Leaving something behind takes no verb, so on another platform every call of the bin does it. */
export function fitted(generic: Fault, config: LaneConfig): Fault {
  const { stage, wrap } = generic;
  if (stage !== 'teardown' || !wrap || !whyForeign(config)) return generic;
  return {
    ...generic,
    wrap: { ...wrap, when: undefined },
    message: generic.message?.replace('1 process was left', 'left running'),
    test: config.testDir ? undefined : generic.test,
  };
}

function whyNoGeneric({ stage, wrap }: Fault, config: LaneConfig): string | undefined {
  if (stage === 'teardown') return undefined;
  if (wrap?.bin !== 'orchestrator') return whyLacking(config, 'runs', ...BASIC_PROCESSES);
  if (wrap.after.length > 0 && config.journal.reader)
    return "it spoils babysitter's journal, and the config has journal.reader";
  return whyForeign(config);
}

export function whyUnfit(fault: Fault, config: LaneConfig, generic: boolean): string | undefined {
  const { stage, checks, wrap, observer, lane } = fault;
  const plan = laneChecks(config, PAGE_OBJECTS);
  // A fault brings its own form of install, and its own secret.
  const excused = checks.filter((id) => !/^(install|teardown)\./.test(id)).map((id) => plan[id]);
  const reasons = [
    whyWithout(config, stage),
    lane ? whyWithout(config, 'dispatch', 'ui') : excused.find((why) => typeof why === 'string'),
    checks.includes('journal.golden') && !config.goldens.dir && 'the config has no goldens.dir',
    wrap?.bin === 'orchestrator' && !config.orchestrator && 'the config has no orchestrator.bin',
    observer && !config.observer && 'the config has no observer',
    generic && whyNoGeneric(fault, config),
    whyNotApplicable(fault, config),
  ];
  return reasons.find((reason) => typeof reason === 'string');
}
