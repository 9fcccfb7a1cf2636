// Works out a provider's base URL and its vendor.
import type { Preset, ProviderConfig } from '../../../config/schema.ts';
import { VENDORS } from './vendors.ts';

export const ANTHROPIC_URL = 'https://api.anthropic.com';

export interface Endpoint extends ProviderConfig {
  /** What the API's paths are added to. */
  baseUrl: string;
  /** Undefined for a relay that we do not know. */
  vendor: Preset | 'anthropic' | undefined;
  /** Whether the address is the vendor's own. */
  isOfficial: boolean;
}

const PRESETS = Object.keys(VENDORS) as Preset[];

export function endpointOf(name: string, settings: ProviderConfig): Endpoint {
  const url = settings.baseUrl ? new URL(settings.baseUrl) : undefined;
  const byHost = url && PRESETS.find((preset) => VENDORS[preset].hosts?.test(url.host));
  const preset = settings.preset ?? byHost ?? PRESETS.find((each) => each === name.toLowerCase());
  if (settings.type === 'openai') {
    const baseUrl = chatRoot(url, VENDORS[preset ?? 'openai'].baseUrl, byHost !== undefined);
    const isOfficial = !url || byHost !== undefined;
    const api = settings.api ?? (isOfficial && preset === 'openai' ? 'responses' : undefined);
    return { ...settings, baseUrl, vendor: preset, isOfficial, api };
  }
  // Many relays print a final `/v1`, which the SDK adds by itself.
  const baseUrl = settings.baseUrl?.replace(/(\/+v1(\/messages)?)?\/*$/, '') ?? ANTHROPIC_URL;
  const isAnthropic = baseUrl === ANTHROPIC_URL;
  const vendor = preset ?? (isAnthropic || name.toLowerCase() === 'anthropic' ? 'anthropic' : undefined);
  return { ...settings, baseUrl, vendor, isOfficial: isAnthropic || byHost !== undefined };
}

/** People paste a bare host as often as the whole address of the request. */
function chatRoot(url: URL | undefined, usual: string, isVendorsHost: boolean): string {
  if (!url) return usual;
  if (url.pathname !== '/') return url.href.replace(/\/(chat\/completions|responses)$/, '');
  const { pathname } = new URL(usual);
  return new URL(isVendorsHost || pathname === '/' ? pathname : '/v1', url).href.replace(/\/$/, '');
}
