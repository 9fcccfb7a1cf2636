import { render } from 'preact';
import { App } from './app.tsx';
import { refreshAsTimePasses } from './kit/gateway.ts';
import { watchRoute } from './route.ts';
import './styles/base.css';
import './styles/shell.css';
import './styles/text.css';
import './styles/session.css';
import './styles/panels.css';
import './styles/composer.css';
import './styles/tray.css';
import './styles/pages.css';
import './styles/settings.css';

watchRoute();
refreshAsTimePasses();
render(<App />, document.body);
