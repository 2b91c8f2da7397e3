import { expect as baseExpect, mergeExpects, mergeTests, test as baseTest } from '@playwright/test';
import { expect as platformExpect, test as platformTest } from 'platform-e2e';

const ownTest = baseTest.extend<{ customer: string }>({ customer: 'Acme' });
const ownExpect = baseExpect.extend({
  toBePolite: (text: string) => ({ pass: /hello/i.test(text), message: () => `"${text}" has no greeting` }),
});

export const test = mergeTests(platformTest, ownTest);
export const expect = mergeExpects(platformExpect, ownExpect);
