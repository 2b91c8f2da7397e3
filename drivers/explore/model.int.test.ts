import { expect, test } from 'vitest';
import { Search } from './search.ts';
import { smallSubject } from './testing/small-platform.ts';

test.each([1, 2, 3, 4])(
  'the model agrees with real JavaScript on the programs and races of seed %i',
  async (seed) => {
    const search = new Search(await smallSubject({}), { seed, kinds: ['programs', 'races'], cases: 100 });
    expect(await search.run()).toEqual([]);
    expect(search).toMatchObject({ dismissed: 0, cases: { programs: 75, races: 25 } });
  },
);
