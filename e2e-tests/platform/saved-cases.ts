import path from 'node:path';
import { listSavedCases } from '../../drivers/explore/saved-case.ts';
import { checkSavedCase } from '../../drivers/lane/saved-cases.ts';
import { needs, test } from '../../fixtures/index.ts';
import { savedCaseFolders, tagFolder } from '../../fixtures/saved-cases.ts';

/** One test for each file in `explore.replay`, so that a defect that was fixed stays fixed. */
export function savedCases(): void {
  for (const folder of savedCaseFolders())
    for (const file of listSavedCases(folder))
      test(
        `saved case: ${path.parse(file).name}`,
        { tag: [...needs('runs').tag, tagFolder(folder)] },
        ({ _lane, installation, _tracer }) => checkSavedCase(_lane, installation, _tracer, file),
      );
}
