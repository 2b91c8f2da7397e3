import path from 'node:path';
import { listSavedCases } from '../../drivers/explore/saved-case.ts';
import { isSavedConversation } from '../../drivers/lane/conversations/saved.ts';
import { checkSavedCase } from '../../drivers/lane/saved-cases.ts';
import { needs, test } from '../../fixtures/index.ts';
import { savedCaseFolders, tagFolder } from '../../fixtures/saved-cases.ts';

/** One test for each file in `explore.replay`, so that a defect that was fixed stays fixed. */
export function savedCases(): void {
  for (const folder of savedCaseFolders())
    for (const file of listSavedCases(folder)) {
      const { tag } = isSavedConversation(file) ? needs('sessions', '@needs-mock-agent') : needs('runs');
      test(
        `saved case: ${path.parse(file).name}`,
        { tag: [...tag, tagFolder(folder)] },
        ({ _lane: lane, installation, _tracer: tracer }) =>
          checkSavedCase({ lane, installation, tracer, file }),
      );
    }
}
