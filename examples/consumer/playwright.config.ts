import { playwrightConfig } from 'platform-e2e/config';

export default playwrightConfig('platform.config.ts').then((config) => ({
  ...config,
  reporter: [['platform-e2e/reporter']],
}));
