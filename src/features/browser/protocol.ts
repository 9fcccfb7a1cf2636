// The messages between the gateway and the host process. The host drives pages, and makes no decisions.

export type BrowserSource = { program: string } | { cdp: string };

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
  /** If false, `leadsTo` is the target of a link, whatever role the page gives the element. */
  inForm: boolean;
  /** The current state of a checkbox or switch. A click reverses it. */
  isOn?: boolean;
  isPassword?: true;
}

/** The state of the page that a card showed. The steps run only while it is unchanged. */
export interface PageState {
  /** Changes whenever a page is loaded, also at the same address. */
  load: string;
  url: string;
  targets: Target[];
}

export type PageAction =
  | { action: 'open'; url: string }
  /** Closes every page, and leaves a blank one. */
  | { action: 'drop' }
  | { action: 'scroll'; direction: 'up' | 'down' }
  | { action: 'steps'; steps: Step[]; scene: PageState }
  | { action: 'screenshot' }
  | { action: 'read' }
  | { action: 'back' };

export interface PageView {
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

export interface HostApi {
  begin(request: { id: string; source: BrowserSource; proxy: string; timeoutMs: number }): Promise<void>;
  move(request: { id: string; move: PageAction }): Promise<PageView>;
  describe(request: { id: string; refs: string[] }): Promise<PageState>;
  end(request: { id: string }): Promise<void>;
}

export interface GatewayApi {
  mayLoad(request: { id: string; url: string }): boolean;
  /** The browser has crashed, or the person has closed it. */
  lost(request: { id: string }): void;
}
