// The config of prove's Playwright run, which projects.ts has put together. It holds RegExps, so it is not JSON.
import { readFileSync } from 'node:fs';
import { deserialize } from 'node:v8';
import type { PlaywrightTestConfig } from '@playwright/test';

export default deserialize(readFileSync(process.env.PLATFORM_E2E_PROJECTS ?? '')) as PlaywrightTestConfig;
