import { platformSuites } from 'platform-e2e/suites';

platformSuites();
