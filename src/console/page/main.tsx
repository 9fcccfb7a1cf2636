import { render } from 'preact';
import { App } from './app.tsx';
import { watchRoute } from './route.ts';
import './styles/base.css';
import './styles/shell.css';
import './styles/text.css';
import './styles/session.css';
import './styles/composer.css';
import './styles/tray.css';
import './styles/pages.css';
import './styles/settings.css';

watchRoute();
render(<App />, document.body);
