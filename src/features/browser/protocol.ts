// What the gateway and the host say to each other. The host drives pages, and decides nothing.

export type Source = { program: string } | { cdp: string };

export interface Step {
  action: 'click' | 'type' | 'select' | 'key';
  ref: string;
  text?: string;
  /** Answers OK if the page asks to confirm. */
  accept?: boolean;
}

/** An element, as a card names it. */
export interface Target {
  role: string;
  label: string;
  /** The address of the page or frame that it is in. */
  within: string;
  /** Where its link leads, or its form is sent. */
  leadsTo: string;
  /** Otherwise `leadsTo` is a link's, whatever role the page gives it. */
  inForm: boolean;
  /** Only for a checkbox or switch, which a click turns the other way. */
  isOn?: boolean;
  isPassword?: true;
}

/** All that an approval of some steps rests on. */
export interface Scene {
  /** Changes whenever a page is loaded, also at the same address. */
  load: string;
  url: string;
  targets: Target[];
}

export type Move =
  | { action: 'open'; url: string }
  /** Closes every page, and leaves a blank one. */
  | { action: 'drop' }
  | { action: 'scroll'; direction: 'up' | 'down' }
  | { action: 'steps'; steps: Step[]; scene: Scene }
  | { action: 'screenshot' }
  | { action: 'read' }
  | { action: 'back' };

export interface View {
  url: string;
  title: string;
  outline?: string;
  /** A PNG, in base64. */
  picture?: string;
  /** Dialogs, downloads and new tabs since the last view. */
  events: string[];
  failure?: string;
  /** The page that did not load, after its redirects. */
  unreached?: string;
}

export interface Host {
  begin(request: { id: string; source: Source; proxy: string; timeoutMs: number }): Promise<void>;
  move(request: { id: string; move: Move }): Promise<View>;
  describe(request: { id: string; refs: string[] }): Promise<Scene>;
  end(request: { id: string }): Promise<void>;
}

export interface Gateway {
  mayLoad(request: { id: string; url: string }): boolean;
  /** The browser has crashed, or the person has closed it. */
  lost(request: { id: string }): void;
}
