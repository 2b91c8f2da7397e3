import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { CheckFailure } from '../../drivers/core/errors.ts';
import { count, list } from '../../drivers/core/text.ts';
import { unlessFrozen } from './frozen.ts';
import type { Surface } from './surface.ts';

/** The default source is over twice the size, and is sent to the page for each pass. */
function minifiedAxe(): string {
  const builder = createRequire(import.meta.url).resolve('@axe-core/playwright');
  return readFileSync(createRequire(builder).resolve('axe-core/axe.min.js'), 'utf8');
}

/** One axe-core pass on the open view. Unless it is gating, a violation is a warning. */
export async function audit(
  surface: Surface,
  gating: boolean,
): Promise<{ note: string; warnings: string[] }> {
  const { name, page, tracer } = surface;
  await unlessFrozen(surface, surface.requireHealthy());
  const { AxeBuilder } = await import('@axe-core/playwright');
  // Its default way opens a second page to join the frames' results, which one frame does not need.
  const builder = new AxeBuilder({ page, axeSource: minifiedAxe() }).setLegacyMode(
    page.frames().length === 1,
  );
  const { violations, passes } = await builder.analyze();
  await tracer.step(`axe-core on ${name}`, (attach) =>
    attach(
      `axe-core: ${name}`,
      JSON.stringify({ url: page.url(), passes: passes.length, violations }, null, 2),
    ),
  );
  if (passes.length === 0) throw new CheckFailure(`axe-core found nothing to check in ${name}.`);
  const told = `${name} breaks ${count(violations.length, 'accessibility rule')}: ${list(violations.map(({ id }) => id))}.`;
  if (gating && violations.length > 0)
    throw new CheckFailure(told, {
      seen: list(
        violations.map(({ help, nodes }) => `${help}: ${nodes[0]?.target.join(' ') ?? ''}`),
        '\n',
      ),
    });
  return {
    note: `axe-core: ${name} meets ${count(passes.length, 'rule')}`,
    warnings: violations.length ? [told] : [],
  };
}
