// The tests that depend on what npm does, again under npm 12, which skips scripts and refuses URLs.
import { useNpm } from '../../testing/npm.ts';
import './leaks.int.test.ts';
import './own-packages.int.test.ts';
import './routed.int.test.ts';
import './workspaces.int.test.ts';

useNpm('12.2.3');
