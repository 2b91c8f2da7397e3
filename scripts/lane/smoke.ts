import { smokeChecks } from '../../drivers/lane/applicable.ts';
import { startRehearsalRegistry } from '../../drivers/lane/rehearsal-registry.ts';
import { concealSecrets } from '../../drivers/lane/secrets.ts';
import { smoke } from '../../drivers/lane/smoke.ts';
import { os } from '../../drivers/core/os/index.ts';
import { chooseLane, selfCommand, typedFlags, type ConfigFlags } from './config-flags.ts';
import { runDirectly } from './direct.ts';
import { recorded } from './recorded.ts';

export interface SmokeFlags extends ConfigFlags {
  release?: string;
  commit?: string;
  rehearse?: boolean;
  out?: string;
  json?: boolean;
}

/** `platform-e2e smoke`. Returns the exit code. */
export async function runSmoke(flags: SmokeFlags): Promise<number> {
  const { lane, commit, release } = flags;
  const rehearsal = Boolean(flags.rehearse ?? flags.demo);
  const { config, configFile } = await chooseLane(flags, {
    install: rehearsal
      ? { commit, mode: 'verdaccio' }
      : { commit, mode: 'routed', routed: release && { version: release } },
  });
  const install = { ...config.install, mode: 'routed' as const };
  const basis = { configFile, config, secrets: concealSecrets({ ...config, install }) };
  const argv = [
    ...selfCommand(),
    'smoke',
    ...typedFlags(flags, 'demo', 'config', 'lane', 'release', 'commit', 'rehearse'),
  ];
  return recorded(
    {
      subject: {
        command: 'smoke',
        lane,
        platform: config.name,
        rehearsal,
        partial: false,
        playwrightArgs: [],
      },
      checks: smokeChecks({ ...config, install }),
      reproduce: () => os.commandLine(argv),
      flags,
    },
    async (recording) => ({
      basis,
      ...(await runDirectly('smoke', recording, async (tempRoot, tracer) => {
        await using registry = rehearsal ? await startRehearsalRegistry(tempRoot, config) : undefined;
        const routed = registry ? { ...registry.routed, version: release ?? 'latest' } : install.routed;
        await smoke({ name: lane, tempRoot, config: { ...config, install: { ...install, routed } } }, tracer);
      })),
    }),
  );
}
