import { hapiDriver } from './driver.ts';

/** HAPI 0.30. The source needs the package with this machine's binary beside the one that users name. */
export const hapi = {
  name: 'HAPI',
  scopes: ['@twsxtd'],
  packages: ['@twsxtd/hapi'],
  driver: hapiDriver,
  sessionPage: 'hapi',
  layout: { allow: ['home/.hapi/**'] },
  // The first start in each HOME unpacks 175 MB, and the web app is large.
  timeouts: { serviceStartMs: 60_000, uiMs: 45_000, stopMs: 5000, testMs: 300_000 },
} as const;
