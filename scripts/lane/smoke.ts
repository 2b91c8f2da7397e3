import { smokeChecks } from '../../drivers/lane/applicable.ts';
import { startRehearsalRegistry } from '../../drivers/lane/rehearsal-registry.ts';
import { concealSecrets } from '../../drivers/lane/secrets.ts';
import { smoke } from '../../drivers/lane/smoke.ts';
import { os } from '../../drivers/os/index.ts';
import { choosePlatform, selfCommand, typedFlags, type ConfigFlags } from './config-flags.ts';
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
  const { platform, configFile } = await choosePlatform(flags, {
    install: rehearsal
      ? { commit, mode: 'verdaccio' }
      : { commit, mode: 'routed', routed: release && { version: release } },
  });
  const install = { ...platform.install, mode: 'routed' as const };
  const basis = { configFile, platform, secrets: concealSecrets({ ...platform, install }) };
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
        platform: platform.name,
        rehearsal,
        partial: false,
        playwrightArgs: [],
      },
      checks: smokeChecks({ ...platform, install }),
      reproduce: () => os.commandLine(argv),
      flags,
    },
    async (recording) => ({
      basis,
      ...(await runDirectly('smoke', recording, async (site, tracer) => {
        await using registry = rehearsal ? await startRehearsalRegistry(site, platform) : undefined;
        const routed = registry ? { ...registry.routed, version: release ?? 'latest' } : install.routed;
        await smoke({ name: lane, site, platform: { ...platform, install: { ...install, routed } } }, tracer);
      })),
    }),
  );
}
