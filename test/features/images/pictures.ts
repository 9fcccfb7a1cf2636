// Pictures with known text, rendered for each test.
import sharp from 'sharp';

const FONT = 'WenQuanYi Micro Hei, Noto Sans CJK SC, PingFang SC, sans-serif';

export const text = (x, y, words, size = 24, more = '') =>
  `<text x="${x}" y="${y}" font-size="${size}" ${more}>${words}</text>`;
const rect = (x, y, width, height, more) => `<rect x="${x}" y="${y}" width="${width}" height="${height}" ${more}/>`;

export function render(width, height, ...parts) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="${FONT}">${parts.flat().join('')}</svg>`;
  return sharp(Buffer.from(svg)).flatten({ background: 'white' }).png().toBuffer();
}

export const note = () =>
  render(600, 200, text(40, 60, 'Invoice number 4821', 28), text(200, 150, '会议改到星期五下午', 28));

/** `[column, row, columns, rows, words]` */
export const CELLS = [
  [0, 0, 1, 2, '地区'],
  [1, 0, 2, 1, 'Sales'],
  [1, 1, 1, 1, '2024'],
  [2, 1, 1, 1, '2025'],
  [0, 2, 1, 1, '北京'],
  [1, 2, 1, 1, '120'],
  [2, 2, 1, 1, ''],
];
export const cellBox = ([column, row, columns, rows]) => [40 + column * 160, 40 + row * 60, columns * 160, rows * 60];
export const TABLE_HTML = `<table>
<tr><td rowspan="2">地区</td><td colspan="2">Sales</td></tr>
<tr><td>2024</td><td>2025</td></tr>
<tr><td>北京</td><td>120</td><td></td></tr>
</table>`;

export function table() {
  const drawn = CELLS.map((cell) => {
    const [x, y, width, height] = cellBox(cell);
    return (
      rect(x, y, width, height, 'fill="none" stroke="#999"') +
      text(x + width / 2, y + height / 2 + 8, cell[4], 22, 'text-anchor="middle"')
    );
  });
  return render(560, 260, drawn);
}

export const TITLE = '各地区销售额';
export const MONTHS = ['January', 'February', 'September', 'October'];
export const CHART_TEXTS = [TITLE, 'Revenue (USD)', '2025', ...MONTHS];

/** What a font draws for six characters that it lacks. Drawn, because fontconfig would find another font. */
export const TOFU = [0, 1, 2, 3, 4, 5]
  .map((at) => rect(280 + at * 12, 18, 9, 17, 'fill="none" stroke="black"'))
  .join('');

/** In matplotlib's manner: a turned axis name, and small slanted ticks. */
export function chart({ title = text(270, 34, TITLE, 18), ticks = MONTHS, slant = -45 } = {}) {
  const bars = ticks.map((tick, at) => {
    const [x, height] = [150 + at * 120, 120 + at * 60];
    const turned = `text-anchor="${slant ? 'end' : 'middle'}" transform="rotate(${slant} ${x} 420)"`;
    return rect(x - 40, 400 - height, 80, height, 'fill="#1f77b4"') + text(x, 420, tick, 13, turned);
  });
  const scale = [0, 1, 2, 3].map((at) => text(72, 405 - at * 100, `${at * 100}`, 13, 'text-anchor="end"'));
  const axis = text(30, 270, 'Revenue (USD)', 14, 'transform="rotate(-90 30 270)"');
  const legend =
    rect(95, 60, 80, 26, 'fill="none" stroke="black"') +
    rect(100, 68, 28, 10, 'fill="#1f77b4"') +
    text(138, 78, '2025', 13);
  return render(640, 490, title, rect(80, 50, 520, 350, 'fill="none" stroke="black"'), bars, scale, axis, legend);
}
