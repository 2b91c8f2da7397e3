// The tests that depend on what npm does, again under npm 10.8, which comes with Node 20 and logs less than later ones.
import { useNpm } from '../../testing/npm.ts';
import './leaks.int.test.ts';
import './own-packages.int.test.ts';
import './routed.int.test.ts';
import './workspaces.int.test.ts';

useNpm('10.8.2');
