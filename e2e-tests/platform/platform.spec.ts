import { platformSuites } from './suites.ts';

platformSuites();
