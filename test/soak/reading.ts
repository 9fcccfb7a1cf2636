// What a person can tell from a message of the bot's.
export const SET_ASIDE = 'the task was set aside';
export const NEW_SESSION = 'New session';
export const KEPT_AS_UNSURE = 'may be your own work';

export const tasksIn = (text) => [...text.matchAll(/task-\d+\b/g)].map(([name]) => name);
export const serialOf = ({ text }) => Number(/^Reply (\d+) /.exec(text)?.[1]);
export const commandOn = ({ text }) => /runs\/\d+/.exec(text)?.[0];

/** A streamed preview has an answer's words too, but does not ring. */
export const answeredBy = ({ text, silent }) => (silent ? [] : tasksIn(/^Reply \d+ answers.*/.exec(text)?.[0] ?? ''));
