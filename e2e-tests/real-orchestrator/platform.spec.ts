import { platformSuites } from '../platform/suites.ts';

platformSuites();
