import type { VNode } from 'preact';

const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18';

/** Strokes on a grid of 24. */
const PATHS = {
  logo: 'M4.5 20v-9a7.5 7.5 0 0 1 15 0v9M8.8 13.3l2.4 2.5 4.1-4.9',
  menu: 'M4 7h16M4 12h16M4 17h16',
  plus: 'M12 5v14M5 12h14',
  close: 'M6 6l12 12M18 6 6 18',
  check: 'M5 12.5l4.5 4.5L19 7',
  down: 'M7 10l5 5 5-5',
  right: 'M10 7l5 5-5 5',
  send: 'M12 19V5M6 11l6-6 6 6',
  stop: 'M7 7h10v10H7z',
  search: 'M11 4.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M16 16l4 4',
  clip: 'M8 8v8a4 4 0 0 0 8 0V6.5a2.75 2.75 0 0 0-5.5 0V15.5a1.4 1.4 0 0 0 2.8 0V8',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  file: 'M6 3h8l5 5v13H6zM14 3v5h5',
  folder: 'M3 5.5h6.5l2 2.5H21v11H3z',
  trash: 'M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13',
  shield: 'M12 3l7.5 3v6c0 4.5-3 7.5-7.5 9-4.5-1.5-7.5-4.5-7.5-9V6z',
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2 1-1.2 1.8M12 16.7v.1`,
  alert: `${RING}M12 7.5V13M12 16.4v.1`,
  plan: 'M10 6h10M10 12h10M10 18h10M4.5 6h1M4.5 12h1M4.5 18h1',
  chip: 'M6 6h12v12H6zM10 3v3M14 3v3M10 18v3M14 18v3M3 10h3M3 14h3M18 10h3M18 14h3',
  bulb: 'M9 17v-1.8a6 6 0 1 1 6 0V17zM10 20.5h4',
  health: 'M3 12h4l3-7 4 14 3-7h4',
  cost: 'M5 20v-7M12 20V5M19 20V9',
  audit: 'M5 3.5h14v17H5zM9 12l2.2 2.2L15.2 10',
  clock: `${RING}M12 7.5V12l3 2`,
  memory: 'M6.5 4h11v16.5L12 16.5l-5.5 4z',
  skill: 'M13 3 5 13.5h6L10.5 21 19 10.5h-6.5z',
  agent: 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4.5 20.5c1-3.5 3.8-5 7.5-5s6.5 1.5 7.5 5',
  settings: 'M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4M9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4',
  light:
    'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4',
  dark: 'M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5',
  system: 'M3.5 5h17v11h-17zM9 20h6M12 16v4',
  download: 'M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 19.5h14',
  terminal: 'M3.5 5h17v14h-17zM7.5 9.5l3 2.5-3 2.5M13 15h3.5',
  diff: 'M12 4v9M7.5 8.5h9M7.5 19h9',
  bell: 'M6 16.5V11a6 6 0 1 1 12 0v5.5l1.5 1.5h-15zM10 21h4',
  'bell-off': 'M6 16.5V11a6 6 0 1 1 12 0v5.5l1.5 1.5h-15zM10 21h4M4 4l16 16',
  ring: 'M12 4a8 8 0 1 1-8 8',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface Props {
  icon: IconName;
  label: string;
  onClick: () => unknown;
  class?: string;
  expanded?: boolean;
}

export function IconButton({ icon, label, onClick, class: more = '', expanded }: Props): VNode {
  return (
    <button
      type="button"
      class={`icon-button ${more}`}
      aria-label={label}
      title={label}
      aria-expanded={expanded}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
