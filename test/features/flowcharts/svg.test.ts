import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut } from '../../../src/features/flowcharts/layout.ts';
import { sanitizeSvg } from '../../../src/features/flowcharts/svg.ts';

const ACTIVE = /<(?!\/?(svg|g|defs|\w+Gradient|stop|path|polygon|ellipse|text)\b)|<[^>]*(href|\son\w+=|url\([^#])/;

test('links, images, styles and markup in a graph do not reach the SVG', async () => {
  const { svg } = await layOut(
    String.raw`digraph { stylesheet="chart.css"
      a [URL="javascript:void(0)", image="picture.png", label="fontname=x <b> & c", fillcolor="red:blue"]
      b ["font" + "name"="x\" onload=\"y\"/><script>z</script><image href=\"picture.png\"/><text a=\""] }`,
    [],
  );
  expect(svg).not.toMatch(ACTIVE);
  expect(svg).not.toMatch(/chart\.css|picture\.png|javascript/);
  expect(svg).toContain('>fontname=x &lt;b&gt; &amp; c<');
  expect(svg).toMatch(/stop-color:blue.*fill="url\(#/s);
});

test('no mix of markup leaves anything that runs, links or loads', () => {
  const pieces = '< > " <g <text <a </g> /> <script> <!-- --> <? url(x) & <image'.split(' ');
  const attributes = [' onload="x"', ' href="x"', ' fill="url(x)"', ' style="fill:url(x)"', ' fill="'];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces, ...attributes), { maxLength: 20 }), (parts) => {
      expect(sanitizeSvg(parts.join(''), [])).not.toMatch(ACTIVE);
    }),
  );
});
