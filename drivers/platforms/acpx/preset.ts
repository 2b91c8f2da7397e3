import { acpxDriver } from './driver.ts';

/** acpx 0.19. */
export const acpx = {
  name: 'acpx',
  packages: ['acpx'],
  driver: acpxDriver,
  stages: ['install', 'create', 'dispatch', 'journal', 'teardown'],
  layout: { allow: ['home/.acpx/**', 'tmp/acpx-*'] },
  // A test starts dozens of commands.
  timeouts: { testMs: 300_000 },
} as const;
